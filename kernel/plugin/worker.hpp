// The terms on which a plugin's tool is judged, and on which its worker runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/plugin/manifest.hpp"
#include "kernel/policy/policy.hpp"

namespace tipstaff::plugin {

/// What runs a main file of this name, from a fixed table. Empty for one that must run by itself.
std::vector<std::string> interpreter_for(std::string_view main);

/// What the gate is told about each of the plugin's tools.
Traits traits_of(const Manifest& manifest, const policy::Policy& caller);

/// It allows the declared hosts, gives the declared credentials, and denies all else. The caller's
/// rules for those hosts come first, so a plugin is no way around one that denies or asks. It keeps
/// the caller's resource limits, and `read_only`, which are paths in the workspace.
PolicySource worker_policy(const Manifest& manifest, const policy::Policy& caller,
                           const std::vector<std::string>& read_only);

}  // namespace tipstaff::plugin
