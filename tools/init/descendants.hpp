#pragma once

namespace tipstaff::init {

/// Signals every process that stems from this one, which is PID 1 or adopts their orphans.
void signal_descendants(int number);

/// Returns when none is left.
void kill_descendants();

}  // namespace tipstaff::init
