#include "actors/capabilities/taint_hold.hpp"

#include <algorithm>

#include "kernel/machine/timing.hpp"

namespace tipstaff::capabilities {
namespace {

/// A lease reaches only sessions that open after it, so the others are raised one by one.
void raise_open_sessions(const Bearer& bearer, const AgentName& agent, const gate::Raise& raise,
                         Then<void> then) {
  bool raised_any = false;
  if (const gate::Gate* gate = find_gate(bearer.world(), agent)) {
    for (const auto& [id, session] : gate->sessions) {
      if (session.taint) continue;
      bearer.runtime().submit(gate_stream(agent), gate::Input{gate::Raise{id, raise.cause}});
      raised_any = true;
    }
  }
  if (!raised_any) return bearer.show(std::move(then), [](const World&) { return Answer<void>{}; });

  // One of them may close meanwhile, which is no failure. This is taken after them all.
  bearer.tell(gate_stream(agent), gate::Input{raise}, std::move(then));
}

}  // namespace

void TaintHold::raise(const Bearer& bearer, const std::string& cause, Duration at_least,
                      Then<void> then) {
  if (has_session(bearer.world())) return extend(bearer, cause, at_least, std::move(then));

  Errand::open(bearer, agent_, {},
               [weak = weak_from_this(), bearer, cause, at_least,
                then = std::move(then)](const Answer<std::shared_ptr<Errand>>& opened) {
                 const auto self = weak.lock();
                 if (!opened) return then(refused(opened.error()));
                 if (!self)
                   return then(refused(RefusalCode::unavailable, "the daemon is stopping"));

                 // Another raise may have opened one meanwhile.
                 if (!self->has_session(bearer.world())) self->errand_ = *opened;
                 self->extend(bearer, cause, at_least, then);
               });
}

bool TaintHold::has_session(const World& world) const {
  const gate::Gate* gate = find_gate(world, agent_);
  return errand_ && gate != nullptr && gate::find_session(*gate, errand_->id()) != nullptr;
}

void TaintHold::extend(const Bearer& bearer, const std::string& cause, Duration at_least,
                       Then<void> then) {
  // The lease cools once the session has closed. A harness that raises each minute keeps just one.
  actors::Loop& loop = bearer.runtime().loop();
  const Duration held = std::max(at_least - timing::lease_cooling, timing::lease_held);
  until_ = std::max(until_, loop.now() + held);
  timer_ = loop.at(until_, [this] { errand_.reset(); });

  const gate::Raise raise{errand_->id(), cause};
  bearer.tell(gate_stream(agent_), gate::Input{raise},
              [bearer, agent = agent_, raise, then = std::move(then)](const Answer<void>& raised) {
                if (!raised) return then(raised);
                raise_open_sessions(bearer, agent, raise, then);
              });
}

}  // namespace tipstaff::capabilities
