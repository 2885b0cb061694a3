// The environment of a sandboxed command.
#pragma once

#include <string>
#include <vector>

#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// The calling process's variables.
Environment host_environment();

/// What of `host` a sandbox gets: the variables that describe the user's terminal and language,
/// and those named in `passed`, beside the ones that lead clients to the gate.
Environment clean_environment(const Environment& host, const std::vector<std::string>& passed);

/// The same without what describes the host's programs and account, unless `passed` names it.
Environment image_environment(const Environment& host, const std::vector<std::string>& passed);

}  // namespace tipstaff::sandbox
