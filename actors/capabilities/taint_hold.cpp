#include "actors/capabilities/taint_hold.hpp"

#include <algorithm>

#include "actors/capabilities/room.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::capabilities {
namespace {

/// A conversation's name is printable, so the tab keeps an agent from taking a hold up to close it.
constexpr std::string_view hold_prefix = "\ttaint until ";

/// Names sort as their deadlines do.
std::string hold_name(Instant until) {
  return std::string{hold_prefix} + text::format_instant(until);
}

/// Deadlines are whole minutes, so that a harness which raises often opens few sessions.
Instant minute_after(Instant when) {
  return std::chrono::floor<std::chrono::minutes>(when) + std::chrono::minutes{1};
}

/// The one that lasts longest comes first.
std::vector<const gate::Session*> holds_of(const World& world, const AgentName& agent) {
  std::vector<const gate::Session*> holds;
  if (const gate::Gate* gate = find_gate(world, agent)) {
    for (const auto& [id, session] : gate->sessions) {
      if (session.name.starts_with(hold_prefix)) holds.push_back(&session);
    }
  }
  std::ranges::sort(holds, std::greater<>{}, &gate::Session::name);
  return holds;
}

/// A lease reaches only sessions that open after it, so the others are raised one by one.
void raise_open_sessions(const Bearer& bearer, const AgentName& agent, const std::string& cause,
                         Then<void> then) {
  const std::vector<const gate::Session*> holds = holds_of(bearer.world(), agent);
  if (holds.empty()) return then(refused(RefusalCode::unknown, "the agent has been removed"));

  bool raised_any = false;
  for (const auto& [id, session] : find_gate(bearer.world(), agent)->sessions) {
    if (session.taint) continue;
    bearer.runtime().submit(gate_stream(agent), gate::Input{gate::Raise{id, cause}});
    raised_any = true;
  }
  if (!raised_any) return bearer.show(std::move(then), [](const World&) { return Answer<void>{}; });

  // One of them may close meanwhile, which is no failure. This is taken after them all.
  bearer.tell(gate_stream(agent), gate::Input{gate::Raise{holds.front()->id, cause}},
              std::move(then));
}

}  // namespace

TaintHold::TaintHold(Services& services, AgentName agent)
    : services_{services}, agent_{std::move(agent)} {
  review();
}

void TaintHold::raise(const Bearer& bearer, const std::string& cause, Duration at_least,
                      Then<void> then) {
  // The lease cools once the session has closed, and that is the last part of the time.
  const Duration held = std::max(at_least - timing::lease_cooling, timing::lease_held);
  const std::string name = hold_name(minute_after(services_.runtime.loop().now() + held));
  const std::vector<const gate::Session*> holds = holds_of(bearer.world(), agent_);
  const bool extends = holds.empty() || holds.front()->name < name;
  const SessionId id = extends ? SessionId{actors::fresh_id()} : holds.front()->id;

  std::vector<Message> inputs;
  if (extends) {
    if (const auto room = make_room(bearer, agent_); !room) return then(refused(room.error()));

    // Two raises at once may have one deadline, and the gate takes a name only once.
    const gate::OpenSession opening{.id = id,
                                    .by = Principal::agent,
                                    .session_limit = services_.limits.sessions,
                                    .name = name + " " + id.text};
    inputs.push_back({gate_stream(agent_), gate::Input{opening}});
  }
  inputs.push_back({gate_stream(agent_), gate::Input{gate::Raise{id, cause}}});

  bearer.submit(std::move(inputs), [weak = weak_from_this(), bearer, agent = agent_, cause, extends,
                                    then = std::move(then)](const Answer<Reply>& raised) {
    if (const auto self = weak.lock(); self && extends) self->review();
    if (!raised) return then(refused(raised.error()));
    raise_open_sessions(bearer, agent, cause, then);
  });
}

void TaintHold::review() {
  actors::Runtime& runtime = services_.runtime;
  const Instant now = runtime.loop().now();
  const std::vector<const gate::Session*> holds = holds_of(runtime.world(), agent_);
  services_.holders.erase(std::exchange(held_, {}));
  if (holds.empty()) return;

  if (holds.front()->name > hold_name(now)) {
    held_ = holds.front()->id;
    // Having a holder keeps it from being closed to make room for another session.
    services_.holders[held_] = 1;
    runtime.submit(gate_stream(agent_), gate::Input{gate::Renew{held_}});
  }
  for (const gate::Session* hold : holds) {
    if (hold->id == held_) continue;
    runtime.submit(gate_stream(agent_), gate::Input{gate::CloseSession{hold->id}});
  }
  timer_ = runtime.loop().at(now + timing::renewal, [this] { review(); });
}

}  // namespace tipstaff::capabilities
