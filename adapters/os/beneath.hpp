// Files beneath one folder. Linux resolves every path (openat2), so neither a symbolic link nor a
// rename at the wrong moment leads outside.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/os/fd.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::os {

enum class Links : std::uint8_t {
  refuse,
  /// Relative links that stay beneath the root are followed.
  beneath,
};

struct FolderEntry {
  std::string name;
  /// Of the entry itself, never of what a link points to.
  struct stat status{};
};

/// Paths are relative, and may come from anyone. Each failure names the path and the cause, and a
/// failed `open` leaves errno set. Any thread may use it.
class Root {
 public:
  /// `folder` itself is trusted, and may lead through links.
  static Result<Root> at(const std::filesystem::path& folder, Links links = Links::refuse);

  Root(Fd folder, Links links) : folder_{std::move(folder)}, links_{links} {}

  [[nodiscard]] int descriptor() const { return folder_.get(); }

  /// As open(2), with O_CLOEXEC. It never waits for a pipe's other end, or takes a terminal.
  [[nodiscard]] Result<Fd> open(std::string_view path, int flags, mode_t mode = 0) const;

  /// Refuses anything but a regular file.
  [[nodiscard]] Result<Fd> open_file(std::string_view path, int flags, mode_t mode = 0) const;

  [[nodiscard]] Result<Root> folder(std::string_view path) const;

  /// Makes the folder and its parents, where they are missing.
  [[nodiscard]] Result<Root> make_folder(std::string_view path, mode_t mode = 0777) const;

  /// More than `limit` bytes is a failure.
  [[nodiscard]] Result<std::string> read(std::string_view path, std::size_t limit) const;

  /// Makes the parents, and puts a new file in the place of whatever has that name, in one step. It
  /// never writes through a link of either kind.
  [[nodiscard]] Result<void> write(std::string_view path, std::string_view content,
                                   mode_t mode = 0666) const;

  /// By name, without "." and "..".
  [[nodiscard]] Result<std::vector<FolderEntry>> list(std::string_view path = ".") const;

 private:
  Fd folder_;
  Links links_;
};

/// A name by which this process reaches exactly that open file.
std::string descriptor_path(int descriptor);

/// Where an open file is now, with no link in the path.
Result<std::filesystem::path> real_path_of(int descriptor);

}  // namespace tipstaff::os
