#pragma once

#include "adapters/os/fd.hpp"

namespace tipstaff::os {

/// Blocks SIGHUP, SIGINT and SIGTERM in this thread. The descriptor is readable once one has come.
Fd catch_ending_signals();

}  // namespace tipstaff::os
