// What makes this process fit to be a daemon.
#pragma once

#include "adapters/os/home.hpp"

namespace tipstaff::daemon {

/// Keeps the process's memory from other processes, raises its descriptor limit, and
/// turns the signals of a failed write into errors.
Result<void> harden_process();

/// Sends diagnostics to the home's rotating file, and also to the terminal unless `detached`.
Result<void> start_diagnostics(const os::Home& home, bool detached);

/// Lets go of the standard error, whose end tells the client that started the daemon to connect.
void report_ready(const os::Home& home);

}  // namespace tipstaff::daemon
