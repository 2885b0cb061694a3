// The subcommands, a file to each function.
#pragma once

#include "tools/cli/command.hpp"

namespace tipstaff::cli {}  // namespace tipstaff::cli
