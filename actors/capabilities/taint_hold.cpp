#include "actors/capabilities/taint_hold.hpp"

namespace tipstaff::capabilities {

void hold_taint(const Bearer& bearer, const AgentName& agent, const std::string& cause,
                Duration at_least, Then<void> then) {
  const gate::HoldTaint input{
      .session = {actors::fresh_id()}, .cause = cause, .duration = at_least};
  bearer.tell(gate_stream(agent), gate::Input{input}, std::move(then));
}

}  // namespace tipstaff::capabilities
