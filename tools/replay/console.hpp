// What the subcommands share: finding the log, and telling of progress.
#pragma once

#include <filesystem>

#include "replay/verify.hpp"
#include "tools/replay/commands.hpp"

namespace tipstaff::replay {

/// `--log` may name a log's folder, or a home that has one.
Result<std::filesystem::path> log_folder(const Invocation& invocation);

/// Reports on stderr about work that lasts: on a terminal, or when asked to. Dropping the last copy
/// clears its line.
Progress progress_meter(const Invocation& invocation);

}  // namespace tipstaff::replay
