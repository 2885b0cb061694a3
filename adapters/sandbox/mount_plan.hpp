// What a sandbox sees of the host's files, as a pure function of facts about the host.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/sandbox/place.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

/// Where a sandbox finds what Tipstaff provides.
constexpr std::string_view provided_folder = "/run/tipstaff";

/// A read-only file that a sandbox sees in place of the host's.
struct Substitute {
  Place place;
  std::string content;
};

struct Layout {
  /// Read-only, and left out where they are missing.
  std::vector<Place> system;
  Place workspace;
  std::vector<Place> read;
  std::vector<Place> write;
  /// Read-only, and left out where they may not be shared.
  std::vector<Place> toolchains;
  /// The user's real home folders. The sandbox's own home takes the path of the first.
  std::vector<Place> homes;
  /// The host's folder behind the sandbox's home. Empty for a home in memory.
  Path kept_home;
  /// Tipstaff's folders: invisible and immovable, whatever else is shared.
  std::vector<Place> own;
  /// The exceptions, which were made for this sandbox.
  std::vector<Place> lent;
  /// Invisible, unless `read` or `write` names exactly them.
  std::vector<Place> masked;
  /// Read-only and immovable wherever they would be writable.
  std::vector<Place> frozen;
  std::vector<Substitute> substitutes;
  /// By their real paths.
  Moves moved;
};

struct Mount {
  enum class Type : std::uint8_t {
    system,        ///< The host's, read-only, where no sandbox can have changed the path.
    read,          ///< The host's, read-only.
    write,         ///< The host's.
    home,          ///< The sandbox's own home.
    scratch,       ///< An empty folder in memory.
    cover_folder,  ///< An empty, read-only folder.
    cover_file,    ///< A file that cannot be opened.
    link,          ///< A symbolic link to `content`.
    file,          ///< A read-only file that holds `content`.
    processes,
    devices,
  };

  Type type{};
  Path at;
  std::string content;
  Shape shape = Shape::folder;
  /// Its place is in the kept home, where the agent may have left something else.
  bool in_home = false;
  /// The host's path, for a share that was moved. Also for a scratch folder that only pins one.
  Path source;

  [[nodiscard]] const Path& host_path() const { return source.empty() ? at : source; }
};

struct MountPlan {
  /// In order: a later mount covers an earlier one.
  std::vector<Mount> mounts;
  /// Symbolic links in writable folders that must not be replaced.
  std::vector<Path> pinned_links;
  /// The sandbox's $HOME.
  Path home;
  Path kept_home;
  /// The files that are read-only inside a writable folder.
  std::vector<Path> frozen_files;
  /// The links and frozen files above are the host's, and are seen through these.
  Moves moved;
};

/// Fails, naming the cause and the fix, when the layout would expose what must stay outside.
Result<MountPlan> plan_mounts(const Layout& layout);

}  // namespace tipstaff::sandbox
