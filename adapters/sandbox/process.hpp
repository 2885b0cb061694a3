// Programs that the launcher runs on the host.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/sandbox/place.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

/// A file with no name, to be read from its start.
Result<os::Fd> memory_file(std::string_view content);

/// All that was written to a memory file.
std::string memory_content(const os::Fd& file);

/// Looks in the system's folders only. $PATH often has folders that a sandbox can write to.
Result<Path> find_system_program(std::string_view name);

/// Starts `arguments[0]` in a session of its own, with default signals and only `environment`.
/// `descriptors` become its 0, 1, 2 and so on, and it gets no others.
Result<pid_t> spawn(std::vector<std::string> arguments, const std::vector<int>& descriptors,
                    std::vector<std::string> environment = {});

/// What the program prints. Empty when it fails, or takes more than a few seconds.
std::optional<std::string> output_of(std::vector<std::string> arguments,
                                     std::vector<std::string> environment);

/// Waits for a child. Its exit status, or -1 when a signal ended it.
int wait_for(pid_t child);

}  // namespace tipstaff::sandbox
