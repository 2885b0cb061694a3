// Tells whether a path still names the file that it named before.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "adapters/sandbox/place.hpp"

namespace tipstaff::sandbox {

/// A file's inode and time of birth: inode numbers are used again at once.
using FileVersion = std::optional<std::array<std::uint64_t, 3>>;
using FrozenFiles = std::map<Path, FileVersion>;

FileVersion version_of(const Path& path);

FrozenFiles versions_of(const std::vector<Path>& paths);

}  // namespace tipstaff::sandbox
