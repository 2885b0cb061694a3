// The folder that an agent keeps as its home from one sandbox to the next.
#pragma once

#include "adapters/sandbox/mount_plan.hpp"

namespace tipstaff::sandbox {

/// Makes the folder, and in it the plan's mount points and links. The agent may have left anything
/// there, so no link is followed, and what stands in the way is renamed.
Result<void> prepare_private_home(const MountPlan& plan);

}  // namespace tipstaff::sandbox
