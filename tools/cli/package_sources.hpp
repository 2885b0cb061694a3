#pragma once

#include <vector>

#include "kernel/policy/starter.hpp"

namespace tipstaff::cli {

/// Where this user's npm, pip, uv, cargo, Go, gem and Maven get packages. An agent can write to a
/// workspace, so no setting is read from the current folder, and no program in it is run.
std::vector<policy::PackageSource> find_package_sources();

}  // namespace tipstaff::cli
