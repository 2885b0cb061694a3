// How Chromium is run for `tipstaff browser`.
#pragma once

#include <string>
#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/sandbox.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::cli {

/// The one that the settings name, or else the first on $PATH.
Result<sandbox::Path> find_chromium(const os::Home& home);

/// It sees no files of the user's, and its profile is in memory.
Result<sandbox::Sandbox> open_chromium_sandbox(const sandbox::Path& program, const os::Home& home,
                                               const api::Launched& launched);

/// Chromium speaks the DevTools protocol on `pipe`, and writes its diagnostics to `output`.
sandbox::Invocation chromium_invocation(const sandbox::Path& program, int pipe, int output);

/// Waits until Chromium answers on the other end of that pipe, and gives its name and version.
Result<std::string> greet_chromium(const os::Fd& pipe);

}  // namespace tipstaff::cli
