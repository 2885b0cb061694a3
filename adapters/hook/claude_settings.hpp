// Putting the hook into Claude Code's settings.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::hook {

/// Makes `command` the one hook of Tipstaff's in the file, for each event that it heeds, and keeps
/// all else. `patience` is how long the command waits. A file that cannot be understood is left
/// alone.
Result<void> install_claude_code(const std::filesystem::path& settings,
                                 const std::vector<std::string>& command, Duration patience);

}  // namespace tipstaff::hook
