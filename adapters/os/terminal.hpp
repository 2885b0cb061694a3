#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::os {

/// Asks on the controlling terminal for a line, which is not shown as it is typed. The standard
/// streams are left alone.
Result<std::string> ask_unseen(std::string_view prompt);

/// The same, on a terminal that is open already.
Result<std::string> ask_unseen(int terminal, std::string_view prompt);

}  // namespace tipstaff::os
