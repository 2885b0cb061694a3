// An approval is for a skill's exact content, so a launch checks that the files are still those.
#pragma once

#include "adapters/rpc/client.hpp"

namespace tipstaff::cli {

/// Has the daemon withdraw each of the launch's skills that has changed or cannot be read, and
/// takes it out of `facts`.
Result<void> withdraw_changed_skills(rpc::Exec& exec, api::Launched& facts);

}  // namespace tipstaff::cli
