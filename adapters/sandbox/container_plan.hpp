// A spec, turned into the order that `tipstaff-docker keep` takes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapters/sandbox/file_version.hpp"
#include "adapters/sandbox/spec.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

struct ContainerPlan {
  /// NUL-terminated words, which tools/docker/order.hpp describes. Two containers that were made
  /// from the same order are interchangeable.
  std::string order;
  Path home;
  FrozenFiles frozen;
};

/// It has the same mounts as a bubblewrap sandbox, with the image for the host's system folders and
/// toolchains. It also prepares the agent's home.
Result<ContainerPlan> plan_container(const Spec& spec);

}  // namespace tipstaff::sandbox
