#pragma once

#include <sys/types.h>

#include "adapters/sandbox/channel.hpp"

namespace tipstaff::init {

/// Starts what a `start` message describes, in a process group of its own, which takes the
/// foreground of `terminal` if there is one. `if_missing` is the advice for a program that is not
/// found.
pid_t start_command(const sandbox::Message& start, const os::Fd& terminal, const char* if_missing);

}  // namespace tipstaff::init
