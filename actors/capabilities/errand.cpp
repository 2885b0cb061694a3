#include "actors/capabilities/errand.hpp"

#include "actors/capabilities/background.hpp"
#include "kernel/tool/call.hpp"

namespace tipstaff::capabilities {

void Errand::open(const Bearer& bearer, const AgentName& agent, Duration patience,
                  Then<std::shared_ptr<Errand>> then) {
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  const auto policy = gate == nullptr ? nullptr : gate::default_policy(*gate);
  const Duration attended = (policy ? policy->approvals : policy::ApprovalRules{}).timeout;

  open_session(bearer, agent, {.by = Principal::agent, .unattended = patience > attended},
               [bearer, agent, then = std::move(then)](const Answer<OpenedSession>& opened) {
                 if (!opened) return then(refused(opened.error()));
                 then(std::make_shared<Errand>(bearer, agent, *opened));
               });
}

Errand::~Errand() {
  bearer_.runtime().submit(gate_stream(agent_), gate::Input{gate::CloseSession{id()}});
}

void Errand::inquire(const api::Call& call, Then<api::Ruling> then) {
  const auto describe = [call, limits = bearer_.services().limits] {
    return tool::describe_call(call.tool, call.arguments, call.traits, call.note, limits).action;
  };
  const auto look_up = [bearer = bearer_, agent = agent_, session = opened_.session, call,
                        then = std::move(then)](const Answer<Action>& action) {
    if (!action) return then(refused(action.error()));
    const gate::Gate* gate = find_gate(bearer.world(), agent);
    const Instant now = bearer.runtime().loop().now();
    const auto* open =
        gate == nullptr ? nullptr : gate::question_for(*gate, session->id(), *action, now);
    if (open == nullptr) return session->judge(call, {.ticketed = true}, then);

    api::Ruling ruling{.verdict = {.outcome = Outcome::ask, .approval = open->id}};
    bearer.show(then, [&](const World&) { return ruling; });
  };
  background_of(bearer_.services())
      .run_if_large<Action>(agent_, call.arguments.size(), describe, look_up);
}

void Errand::consume(const ApprovalId& id, const api::Call& call, Then<api::Ruling> then) {
  session().judge(call, {.spend = id, .ticketed = true}, std::move(then));
}

void check_approval(const Bearer& bearer, const AgentName& agent, const ApprovalId& approval,
                    Then<api::Progress> then) {
  bearer.show(std::move(then), [&](const World& world) -> Answer<api::Progress> {
    const gate::Gate* gate = find_gate(world, agent);
    const auto status = gate == nullptr ? std::nullopt : gate::status_of(*gate, approval);
    if (!status) {
      return refused(RefusalCode::unknown, "this agent has no such question, or it ended long ago");
    }
    const gate::OpenQuestion* open = gate::find_question(*gate, approval);
    return api::Progress{*status, open == nullptr ? Instant{} : open->question.deadline};
  });
}

}  // namespace tipstaff::capabilities
