// The part of the Session capability that stands before each tool call.
#include "actors/capabilities/background.hpp"
#include "actors/capabilities/definitions.hpp"
#include "actors/capabilities/session.hpp"
#include "kernel/base/id.hpp"
#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/tool/call.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr Duration usual_heartbeat = std::chrono::seconds{15};
constexpr std::size_t longest_failure = 1000;

tl::unexpected<Refusal> no_such_question() {
  return refused(RefusalCode::unknown, "this agent has no such question, or it ended long ago");
}

Answer<api::Ruling> ruling_of(const Action& action, const Reply& reply) {
  if (const auto* refusal = std::get_if<Refusal>(&reply)) return refused(*refusal);

  const auto& verdict = std::get<Verdict>(reply);
  return api::Ruling{.verdict = verdict, .explanation = text::report(action, verdict)};
}

bool is_being_spent(const Reply& reply) {
  const auto* verdict = std::get_if<Verdict>(&reply);
  return verdict != nullptr && verdict->outcome == Outcome::ask &&
         verdict->reason == Reason::approved;
}

/// Answers with the last word on the attempt, which follows the reply while an approval is spent.
actors::ReplyHandler await_ruling(actors::Runtime& runtime, const gate::Judge& judge,
                                  Then<api::Ruling> then) {
  return [&runtime, attempt = judge.attempt, action = judge.action,
          then = std::move(then)](const Reply& reply) {
    if (!is_being_spent(reply)) return then(ruling_of(action, reply));

    // The watch keeps itself until it has heard. One notice always comes, even in an outage.
    const auto watch = std::make_shared<actors::Subscription>();
    *watch = runtime.watch(attempt.text, [watch, action, then](const Reply& notice) {
      const actors::Subscription ending = std::move(*watch);
      then(ruling_of(action, notice));
    });
  };
}

/// Describes a call, and keeps its arguments beside the log. Any thread may call it.
Answer<Action> take_down(actors::Log& log, const Limits& limits, const api::Call& call) {
  auto [action, arguments] =
      tool::describe_call(call.tool, call.arguments, call.traits, call.note, limits);
  if (const auto bound = bind_definition(log, limits, call, action); !bound) {
    return refused(bound.error());
  }
  if (!arguments.empty()) {
    const auto kept = log.keep(arguments);
    if (!kept) return refused(RefusalCode::unavailable, kept.error());
  }
  return std::move(action);
}

void put_to_gate(actors::Runtime& runtime, const AgentName& agent, gate::Judge input,
                 Answer<Action> action, Then<api::Ruling> then) {
  if (!action) return then(refused(action.error()));
  input.attempt = {actors::fresh_id()};
  input.action = std::move(*action);
  runtime.submit(gate_stream(agent), gate::Input{input},
                 await_ruling(runtime, input, std::move(then)));
}

}  // namespace

void Session::ask(const api::Call& call, Then<api::Ruling> then) {
  judge(call, {}, std::move(then));
}

void Session::spend(const ApprovalId& approval, const api::Call& call, Then<api::Ruling> then) {
  if (approval.text.size() != id_length) return then(no_such_question());
  judge(call, {.spend = approval}, std::move(then));
}

void Session::judge(const api::Call& call, gate::Judge input, Then<api::Ruling> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(refused(allowed.error()));
  actors::Log& log = bearer_.runtime().log();
  const Limits& limits = bearer_.services().limits;
  input.session = id_;

  // Arguments over the limit are refused unread, which is quick too.
  const bool unread = call.arguments.size() > limits.tool_arguments;
  const std::size_t size = (unread ? 0 : call.arguments.size()) + call.definition.size();
  if (size <= Background::largest_on_loop) {
    return put_to_gate(bearer_.runtime(), agent_, std::move(input), take_down(log, limits, call),
                       std::move(then));
  }

  auto put = [bearer = bearer_, agent = agent_, input = std::move(input),
              then = std::move(then)](Answer<Action> action) {
    if (const auto allowed = bearer.check(); !allowed) return then(refused(allowed.error()));
    put_to_gate(bearer.runtime(), agent, input, std::move(action), then);
  };
  background_of(bearer_.services())
      .run<Action>(
          agent_, call.arguments.size() + call.definition.size(),
          [&log, limits, call] { return take_down(log, limits, call); }, std::move(put));
}

void Session::check(const ApprovalId& approval, Then<api::Progress> then) {
  bearer_.show(std::move(then), [&](const World&) { return progress_of(approval); });
}

void Session::wait(const ApprovalId& approval, Duration heartbeat,
                   const Then<api::Progress>& then) {
  const auto subscribe = [&](const std::function<void()>& wake) {
    const auto heard = [wake](const Reply&) { wake(); };
    return std::make_shared<std::pair<actors::Subscription, actors::Subscription>>(
        bearer_.runtime().watch(to_string(approval_stream(agent_, approval)), heard),
        bearer_.runtime().watch(id_.text, heard));
  };
  const auto is_over = [this, approval] {
    const auto progress = bearer_.check().and_then([&] { return progress_of(approval); });
    return !progress || progress->status != ApprovalStatus::pending;
  };

  const auto begun = waits_.until(heartbeat == Duration{} ? usual_heartbeat : heartbeat, subscribe,
                                  is_over, [this, approval, then] { check(approval, then); });
  if (!begun) then(refused(begun.error()));
}

void Session::finish(const AttemptId& attempt, const std::string& failure, Then<void> then) {
  // The proxy accounts for a session's requests, and a session must not do that in its place.
  const gate::Gate* gate = find_gate(bearer_.world(), agent_);
  const auto is_own_call = [&](const gate::Work& work) {
    return work.session == id_ && gate->answers.contains(work.approval);
  };
  if (gate == nullptr || !gate->work.contains(attempt) || !is_own_call(gate->work.at(attempt))) {
    return bearer_.show(std::move(then), [](const World&) { return Answer<void>{}; });
  }
  tell_gate(gate::Finish{.attempt = attempt, .failure = text::printable(failure, longest_failure)},
            std::move(then));
}

void Session::withdraw(const ApprovalId& approval, Then<void> then) {
  if (approval.text.size() != id_length) return then(no_such_question());
  tell_gate(gate::Withdraw{approval, id_}, std::move(then));
}

Answer<api::Progress> Session::progress_of(const ApprovalId& approval) const {
  const gate::Gate* gate = find_gate(bearer_.world(), agent_);
  if (state() == nullptr) return refused(RefusalCode::unknown, "the session has closed");

  const auto status = gate::status_of(*gate, approval);
  if (!status) return no_such_question();
  const gate::OpenQuestion* open = gate::find_question(*gate, approval);
  return api::Progress{*status, open == nullptr ? Instant{} : open->question.deadline};
}

}  // namespace tipstaff::capabilities
