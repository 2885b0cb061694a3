#include "actors/capabilities/session.hpp"

#include "actors/capabilities/background.hpp"
#include "actors/capabilities/channel.hpp"
#include "actors/capabilities/room.hpp"
#include "actors/capabilities/sandbox.hpp"
#include "actors/capabilities/scanning.hpp"
#include "actors/capabilities/token.hpp"
#include "kernel/content/canary.hpp"

namespace tipstaff::capabilities {
namespace {

/// A longer cause is cut rather than refused, because nothing may stand in the way of a raise.
constexpr std::size_t longest_raise_cause = 1000;

}  // namespace

void open_session(const Bearer& bearer, const AgentName& agent, gate::OpenSession input,
                  Then<OpenedSession> then) {
  if (const auto room = make_room(bearer, agent); !room) return then(refused(room.error()));

  const Token token = mint_token();
  input.id = {actors::fresh_id()};
  input.question_limit = bearer.services().limits.pending_questions;
  input.session_limit = bearer.services().limits.sessions;

  const auto opened = [bearer, agent, id = input.id, token](const Reply&) {
    return OpenedSession{{id, token.text},
                         share<Session>(bearer.services(), bearer.with(token.hash), agent, id)};
  };
  // The token comes first, so that a gate which refuses the session can revoke it.
  bearer.submit({issue(token, registry::Role::session, agent, input.id.text),
                 {gate_stream(agent), gate::Input{input}}},
                on_reply(std::move(then), opened));
}

api::SessionState state_of(const World& world, const AgentName& agent,
                           const gate::Session& session) {
  api::SessionState state{.id = session.id,
                          .agent = agent,
                          .opened = session.opened,
                          .taint = session.taint,
                          .untrusted = session.untrusted,
                          .budget = session.budget,
                          .task = session.task,
                          .unattended = session.unattended,
                          .parent = session.parent,
                          .depth = session.depth};
  state.turn_ends = session.turn_ends;
  const auto exec = world.execs.find(exec_stream(agent, session.exec.value_or(AttemptId{})));
  if (exec != world.execs.end()) state.command = exec->second.command;
  if (const auto policy = gate::policy_of(*find_gate(world, agent), session)) {
    state.policy = policy->source.path;
  }
  return state;
}

Session::Session(const Bearer& bearer, AgentName agent, SessionId id)
    : bearer_{bearer},
      agent_{std::move(agent)},
      id_{std::move(id)},
      renewal_{bearer, agent_, id_},
      waits_{bearer.runtime().loop()} {
  ++bearer_.services().holders[id_];
}

Session::~Session() {
  auto& holders = bearer_.services().holders;
  if (--holders[id_] > 0) return;
  holders.erase(id_);

  // A delegate that crashes cannot close itself, and its slot must not wait for that.
  const gate::Session* session = state();
  if (session != nullptr && gate::is_delegate(*session)) {
    bearer_.runtime().submit(gate_stream(agent_), gate::Input{gate::CloseSession{id_}});
  }
}

void Session::resume(Then<void> then) {
  tell_gate(gate::Renew{id_}, std::move(then));
}

void Session::describe(Then<api::SessionState> then) {
  bearer_.show(std::move(then), [&](const World& world) -> Answer<api::SessionState> {
    const gate::Session* session = state();
    if (session == nullptr) return refused(RefusalCode::unknown, "the session has closed");
    return state_of(world, agent_, *session);
  });
}

void Session::begin_task(Then<TaskId> then) {
  TaskId task{actors::fresh_id()};
  bearer_.submit({{gate_stream(agent_), gate::Input{gate::BeginTask{id_, task}}}},
                 on_reply(std::move(then), [task](const Reply&) { return task; }));
}

void Session::delegate(Then<OpenedSession> then) {
  open_session(bearer_, agent_, {.by = Principal::agent, .parent = id_}, std::move(then));
}

void Session::launch(api::Launch request, Then<Launched> then) {
  launch_exec(bearer_, {.agent = agent_, .by = Principal::agent, .parent = id_}, std::move(request),
              std::move(then));
}

void Session::begin_turn(Duration lifetime, Then<OpenedSession> then) {
  if (lifetime <= Duration{} || lifetime > std::chrono::days{1}) {
    return then(refused(RefusalCode::invalid, "a turn lasts more than no time, and a day at most"));
  }
  open_session(bearer_, agent_, {.by = Principal::agent, .parent = id_, .turn = lifetime},
               std::move(then));
}

void Session::open_sandbox(api::SandboxOptions options,
                           const Then<std::shared_ptr<Sandbox>>& then) {
  capabilities::open_sandbox(bearer_, {.launch = {.agent = agent_, .parent = id_}},
                             std::move(options), then);
}

void Session::close(Then<void> then) {
  tell_gate(gate::CloseSession{id_}, std::move(then));
}

void Session::raise_taint(const std::string& cause, Then<void> then) {
  tell_gate(gate::Raise{id_, cause.substr(0, longest_raise_cause)}, std::move(then));
}

void Session::report(const std::string& source, const std::string& text, Then<api::Content> then) {
  const Arrival arrival{.session = id_, .by = Principal::agent, .source = source, .text = text};
  receive(bearer_, agent_, arrival, std::move(then));
}

void Session::screen(const std::string& reply, Then<api::Screened> then) {
  Services& services = bearer_.services();
  const auto valid = bearer_.check().and_then([&] { return check_text_size(services, reply); });
  if (!valid) return then(refused(valid.error()));

  using Searched = decltype(content::screen_reply(reply));
  auto judge = [bearer = bearer_, agent = agent_, id = id_,
                then = std::move(then)](Answer<Searched> searched) {
    if (!searched) return then(refused(searched.error()));
    auto& [text, leaked] = *searched;
    if (!leaked) return scan_reply(bearer, agent, id, std::move(text), then);

    api::Screened screened{.text = text,
                           .leaked = true,
                           .scan = {ScanResult::block, {{Concern::secret, "canary"}}},
                           .notice = text};
    const gate::Leak leak{
        .attempt = {actors::fresh_id()}, .session = id, .place = "the reply", .canary = *leaked};
    bearer.submit({{gate_stream(agent), gate::Input{leak}}},
                  on_reply(then, [screened](const Reply&) { return screened; }));
  };
  background_of(services).run_if_large<Searched>(
      agent_, reply.size(), [reply] { return content::screen_reply(reply); }, std::move(judge));
}

const gate::Session* Session::state() const {
  const gate::Gate* gate = find_gate(bearer_.world(), agent_);
  return gate == nullptr ? nullptr : gate::find_session(*gate, id_);
}

void Session::tell_gate(gate::Input input, Then<void> then) {
  bearer_.tell(gate_stream(agent_), std::move(input), std::move(then));
}

}  // namespace tipstaff::capabilities
