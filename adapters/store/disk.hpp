// Files whose writing and syncing happen apart. Every failure is a Fault.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "adapters/store/fault.hpp"

namespace tipstaff::store {

/// "`doing`: " and what errno says.
Fault system_fault(std::string_view doing);

/// A reader sees the old content or the new. It does not wait for the disk.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Waits until the disk has the file or folder.
void sync_if_present(const std::filesystem::path& path);

/// At any depth. What is absent, or vanishes meanwhile, counts for nothing.
std::uint64_t size_of_files_in(const std::filesystem::path& folder);

}  // namespace tipstaff::store
