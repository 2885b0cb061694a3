// Paths on the host, with their symbolic links made explicit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace tipstaff::sandbox {

using Path = std::filesystem::path;

struct Link {
  Path at;
  Path target;
};

enum class Shape : std::uint8_t { missing, file, folder };

/// Where a path leads.
struct Place {
  /// Absolute, and free of links.
  Path real;
  Shape shape = Shape::missing;
  /// Every link that was followed on the way. Whoever can replace one decides where the path leads.
  std::vector<Link> links;
  /// A folder on the way that the user owns but cannot enter, so that the rest is unknown.
  Path locked;
};

/// Follows an absolute path as the kernel would. What cannot be reached counts as missing.
Place locate(const Path& path);

/// Whether `path` is `folder` or lies beneath it, going by the names alone.
bool within(const Path& path, const Path& folder);

}  // namespace tipstaff::sandbox
