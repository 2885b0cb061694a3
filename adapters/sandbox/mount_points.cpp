#include "adapters/sandbox/mount_points.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::sandbox {
namespace {

/// When it was last renamed or changed. Empty unless it is a folder, and no link to one.
std::optional<std::pair<std::int64_t, std::int64_t>> last_change_of(const Path& folder) {
  struct stat status{};
  if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return std::nullopt;
  return {{status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

}  // namespace

bool HeldPoint::in_place() const {
  return version_of(folder) == version;
}

Result<void> HeldPoint::check_untouched() const {
  if (in_place() && last_change_of(folder) == changed) return {};
  return failure(folder.string() + " changed while a folder was being mounted on it. Try again");
}

MountPoints::MountPoints(Path notes) : notes_{std::move(notes)} {
  std::error_code none;
  for (const auto& note : std::filesystem::directory_iterator{notes_, none}) {
    ::rmdir(std::filesystem::read_symlink(note.path(), none).c_str());
    ::unlink(note.path().c_str());
  }
}

Result<HeldPoint> MountPoints::hold(const Path& folder) {
  const std::scoped_lock lock{mutex_};
  const bool made = ::mkdir(folder.c_str(), ACCESSPERMS) == 0;
  if (!made && errno != EEXIST) return os::system_failure("making " + folder.string());
  if (made && os::make_private_folder(notes_)) {
    std::ignore = ::symlink(folder.c_str(), note_of(folder).c_str());
  }

  // A link that a command left there would send the mount somewhere else.
  const auto changed = last_change_of(folder);
  if (!changed) return failure(folder.string() + " is in the way of a mount. Remove or rename it");

  Point& point = points_[folder];
  ++point.holds;
  point.made = point.made || made;
  std::shared_ptr<void> hold{nullptr, [this, folder](void* /*none*/) { release(folder); }};
  return HeldPoint{folder, version_of(folder), *changed, std::move(hold)};
}

Path MountPoints::note_of(const Path& folder) const {
  return notes_ / hex(sha256(folder.native()));
}

void MountPoints::release(const Path& folder) {
  const std::scoped_lock lock{mutex_};
  Point& point = points_.at(folder);
  if (--point.holds > 0) return;
  if (point.made) {
    ::rmdir(folder.c_str());
    ::unlink(note_of(folder).c_str());
  }
  points_.erase(folder);
}

}  // namespace tipstaff::sandbox
