// Finding and starting a home's one daemon.
#pragma once

#include <sys/types.h>

#include <optional>

#include "adapters/os/fd.hpp"
#include "adapters/os/home.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::rpc {

/// Makes this process the home's daemon for as long as the descriptor is open.
Result<os::Fd> lock_home(const os::Home& home);

/// The process that holds the home's lock. It may still be starting, or already stopping.
std::optional<pid_t> daemon_pid(const os::Home& home);

/// A socket connected to the daemon. If none runs, it starts one when `start` is set, and otherwise
/// gives an empty descriptor. Of clients that race, one starts it. A failed start gives the
/// daemon's own reason.
Result<os::Fd> reach_daemon(const os::Home& home, bool start);

}  // namespace tipstaff::rpc
