#include "actors/capabilities/room.hpp"

#include <fmt/core.h>

#include <set>

namespace tipstaff::capabilities {

Answer<void> make_room(const Bearer& bearer, const AgentName& agent) {
  if (auto allowed = bearer.check(); !allowed) return allowed;
  const Services& services = bearer.services();
  const gate::Gate* gate = find_gate(bearer.world(), agent);
  if (gate == nullptr) return {};

  // A lease outlasts its session. A raise is never refused, so it is the next session that is.
  constexpr std::size_t leases_for_each_session = 20;
  if (gate->leases.size() >= leases_for_each_session * services.limits.sessions) {
    return refused(RefusalCode::over_limit,
                   fmt::format("the agent has had {} tainted sessions within minutes ({} times "
                               "limits.sessions): try again later",
                               gate->leases.size(), leases_for_each_session));
  }
  if (gate->sessions.size() < services.limits.sessions) return {};

  std::set<SessionId> families_in_use;
  for (const auto& [id, session] : gate->sessions) {
    if (session.exec || gate::is_taint_hold(session) || services.holders.contains(id)) {
      families_in_use.insert(session.root);
    }
  }

  const gate::Session* stalest = nullptr;
  for (const auto& [id, session] : gate->sessions) {
    if (session.parent || families_in_use.contains(session.root)) continue;
    if (stalest == nullptr || session.seen < stalest->seen) stalest = &session;
  }
  if (stalest == nullptr) {
    return refused(
        RefusalCode::over_limit,
        fmt::format("the agent has {} sessions in use (limits.sessions)", gate->sessions.size()));
  }

  bearer.runtime().submit(gate_stream(agent), gate::Input{gate::CloseSession{stalest->id}});
  return {};
}

}  // namespace tipstaff::capabilities
