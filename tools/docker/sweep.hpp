// Finds the containers that a crash left behind.
#pragma once

#include "adapters/sandbox/place.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::keeper {

/// Removes this home's containers that have neither keeper nor launcher. For each it prints a line:
/// its owner, a tab, and what became of it. It asks only the engines that the home has used, and
/// what it cannot remove stays for the next sweep.
Result<void> sweep(const sandbox::Path& home);

}  // namespace tipstaff::keeper
