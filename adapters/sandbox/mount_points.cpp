#include "adapters/sandbox/mount_points.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {

Result<std::shared_ptr<void>> MountPoints::hold(const Path& folder) {
  const std::scoped_lock lock{mutex_};
  const bool made = ::mkdir(folder.c_str(), ACCESSPERMS) == 0;
  if (!made && errno != EEXIST) return os::system_failure("making " + folder.string());

  // A link that a command left there would send the mount somewhere else.
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    return failure(folder.string() + " is in the way of a mount. Remove or rename it");
  }

  Point& point = points_[folder];
  ++point.holds;
  point.made = point.made || made;
  return std::shared_ptr<void>{nullptr, [this, folder](void* /*none*/) { release(folder); }};
}

void MountPoints::release(const Path& folder) {
  const std::scoped_lock lock{mutex_};
  Point& point = points_.at(folder);
  if (--point.holds > 0) return;
  if (point.made) ::rmdir(folder.c_str());
  points_.erase(folder);
}

}  // namespace tipstaff::sandbox
