// A policy's [[mount]] tables, as they lie on the host.
#pragma once

#include <string>
#include <vector>

#include "adapters/sandbox/place.hpp"
#include "kernel/policy/policy.hpp"

namespace tipstaff::sandbox {

/// Absolute, with its links still in it.
Result<Path> mount_path(const policy::Policy& policy, const std::string& written);

/// Looks at all of them, because a sandbox that is not given a mount can suffer from it all the
/// same: through a link that another has put in it, or because it lies in one that is given.
Result<void> check_policy_mounts(const policy::Policy& policy, const std::vector<Path>& shared);

/// The same for one path that leads to `place`, where `workspace` can be written too.
Result<void> check_policy_mount(const policy::Policy& policy, const Path& path, const Place& place,
                                const Path& workspace);

/// The private and the writable mounts that are not in any of `shared`.
std::vector<Path> withheld_mounts(const policy::Policy& policy, const std::vector<Path>& shared);

}  // namespace tipstaff::sandbox
