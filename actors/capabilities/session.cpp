#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {
namespace {

/// A longer cause is cut rather than refused, because nothing may stand in the way of a raise.
constexpr std::size_t longest_raise_cause = 1000;

}  // namespace

Session::Session(const Bearer& bearer, AgentName agent, SessionId id)
    : bearer_{bearer},
      agent_{std::move(agent)},
      id_{std::move(id)},
      renewal_{bearer, agent_, id_} {}

void Session::resume(Then<void> then) {
  tell_gate(gate::Renew{id_}, std::move(then));
}

void Session::describe(Then<api::SessionState> then) {
  bearer_.show(std::move(then), [&](const World& world) -> Answer<api::SessionState> {
    const gate::Gate* gate = find_gate(world, agent_);
    const gate::Session* session = gate == nullptr ? nullptr : gate::find_session(*gate, id_);
    if (session == nullptr) return refused(RefusalCode::unknown, "the session has closed");

    return api::SessionState{
        .id = id_, .agent = agent_, .opened = session->opened, .taint = session->taint};
  });
}

void Session::raise_taint(const std::string& cause, Then<void> then) {
  tell_gate(gate::Raise{id_, cause.substr(0, longest_raise_cause)}, std::move(then));
}

void Session::close(Then<void> then) {
  tell_gate(gate::CloseSession{id_}, std::move(then));
}

void Session::tell_gate(gate::Input input, Then<void> then) {
  bearer_.tell(gate_stream(agent_), std::move(input), std::move(then));
}

}  // namespace tipstaff::capabilities
