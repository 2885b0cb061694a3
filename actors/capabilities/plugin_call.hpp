#pragma once

#include "actors/capabilities/toolbox.hpp"

namespace tipstaff::capabilities {

/// Has the gate judge the call. If it is allowed: verifies the plugin, runs a copy of the verified
/// bytes in a new sandbox, and reports the output as content from outside.
void call_plugin(const Toolbox::Caller& caller, api::Call call, const ApprovalId& approval,
                 Then<plugin::Called> then);

}  // namespace tipstaff::capabilities
