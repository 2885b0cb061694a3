#include "adapters/sandbox/file_version.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace tipstaff::sandbox {

FileVersion version_of(const Path& path) {
  struct statx status{};
  if (::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status) != 0) {
    return std::nullopt;
  }
  return {{status.stx_ino, static_cast<std::uint64_t>(status.stx_btime.tv_sec),
           status.stx_btime.tv_nsec}};
}

FrozenFiles versions_of(const std::vector<Path>& paths) {
  FrozenFiles versions;
  for (const Path& path : paths) {
    versions[path] = version_of(path);
  }
  return versions;
}

}  // namespace tipstaff::sandbox
