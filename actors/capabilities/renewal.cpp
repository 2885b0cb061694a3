#include "actors/capabilities/renewal.hpp"

#include "kernel/machine/timing.hpp"

namespace tipstaff::capabilities {

Renewal::Renewal(const Bearer& bearer, AgentName agent, SessionId session)
    : bearer_{bearer}, agent_{std::move(agent)}, session_{std::move(session)} {
  schedule();
}

void Renewal::schedule() {
  actors::Loop& loop = bearer_.runtime().loop();
  timer_ = loop.at(loop.now() + timing::renewal, [this] {
    // An outage passes, and a revocation does not.
    if (!bearer_.runtime().outage() && !bearer_.check_token()) return;

    bearer_.runtime().submit(gate_stream(agent_), gate::Input{gate::Renew{session_}});
    schedule();
  });
}

}  // namespace tipstaff::capabilities
