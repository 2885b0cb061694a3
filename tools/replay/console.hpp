// What the subcommands share: finding the log and a place in it, output, and telling of progress.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>

#include "replay/range.hpp"
#include "tools/replay/commands.hpp"

namespace tipstaff::replay {

/// `--log` may name a log's folder, or a home that has one.
Result<std::filesystem::path> log_folder(const Invocation& given);

store::Reader open_log(const Invocation& given);

/// Empty for an option that was not given.
Result<std::optional<Moment>> moment_in(std::string_view option, const std::string& typed);

/// From `--since` and `--until`.
Result<Range> range_in(const store::Reader& log, const Invocation& given);

/// Says on stderr that the archived records, if any, are no part of the answer.
void mention_archive(const store::Reader& log);

/// Fails for a path inside the log's folder.
Result<void> keep_out_of(const store::Reader& log, const std::filesystem::path& path);

/// Has `write` fill the file, which only its owner can read and which appears only when whole. An
/// empty path or "-" is standard output.
Result<void> write_output(const store::Reader& log, const std::filesystem::path& path,
                          const std::function<Result<void>(std::ostream&)>& write);

/// Reports on stderr about work that lasts: on a terminal, or when asked to. Dropping the last copy
/// clears its line.
Progress progress_meter(const Invocation& given);

/// The same for a command that prints as it goes. On one terminal the two would mix.
Progress progress_beside_output(const Invocation& given);

}  // namespace tipstaff::replay
