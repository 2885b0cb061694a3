// The [limits] of settings.toml.
#pragma once

#include "kernel/base/limits.hpp"

namespace tipstaff::daemon {

/// For a command that reads files itself: those of the home that the environment names. They are
/// the defaults where its settings cannot be read, as in a sandbox. The daemon reports bad
/// settings.
Limits limits_here();

}  // namespace tipstaff::daemon
