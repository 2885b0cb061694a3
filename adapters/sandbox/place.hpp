// Paths on the host, with their symbolic links made explicit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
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

/// Folders, each with the path that it has on the other side of a sandbox's wall.
using Moves = std::map<Path, Path>;

/// The path on the other side, going by the deepest folder that holds it. Otherwise it is the same.
Path translate(const Path& path, const Moves& moves);

}  // namespace tipstaff::sandbox
