// Whole files. Every failure names the path and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::os {

/// "`doing`: " and what errno says.
tl::unexpected<std::string> system_failure(std::string_view doing);

/// Reads to the end. More than `limit` bytes is a failure. `name` is for messages.
Result<std::string> read_all(int descriptor, std::string_view name, std::size_t limit);

Result<void> write_all(int descriptor, std::string_view name, std::string_view content);

Result<std::string> read_file(const std::filesystem::path& path,
                              std::size_t limit = std::string::npos);

/// Replaces the file in one step and syncs it, so that a crash leaves the old or the new content.
/// Only its owner can read it.
Result<void> write_private_file(const std::filesystem::path& path, std::string_view content);

/// Makes the folder and its parents. Only its owner can enter it.
Result<void> make_private_folder(const std::filesystem::path& path);

/// From the kernel's generator, fit for keys and tokens.
std::string random_bytes(std::size_t count);

}  // namespace tipstaff::os
