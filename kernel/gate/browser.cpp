// Who had the guarded browser, and when. The gate records it, and decides nothing by it.
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {

void on(const Gate& gate, const PassBrowser& input, Step& step) {
  if (require_session(gate, input.session, step) == nullptr) return;
  step.record(BrowserPassed{input.session, input.handover});
}

void apply(Gate& /*gate*/, const BrowserPassed& /*event*/, Instant /*now*/) {}

}  // namespace tipstaff::gate
