#include "adapters/sandbox/private_home.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::sandbox {
namespace {

/// Whether an entry of that type is there. Anything else is moved out of the way.
bool keep_if(mode_t type, int folder, const Path& name) {
  struct stat status{};
  if (::fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return false;

  if ((status.st_mode & S_IFMT) != type) {
    const std::string aside = name.string() + ".moved-" + hex(os::random_bytes(3));
    ::renameat(folder, name.c_str(), folder, aside.c_str());
    return false;
  }
  if (type == S_IFDIR && (status.st_mode & S_IRWXU) != S_IRWXU) {
    ::fchmodat(folder, name.c_str(), S_IRWXU, AT_SYMLINK_NOFOLLOW);
  }
  return true;
}

os::Fd enter_made_folder(int parent, const Path& name) {
  if (!keep_if(S_IFDIR, parent, name)) ::mkdirat(parent, name.c_str(), S_IRWXU);
  return os::Fd{::openat(parent, name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
}

/// Another launch may be making the same things, so what counts is that they are there afterwards.
bool make_mount_point(const MountPlan& plan, const Mount& mount) {
  const Path relative = mount.at.lexically_relative(plan.home);
  os::Fd folder = enter_made_folder(AT_FDCWD, plan.kept_home);
  for (const Path& name : relative.parent_path()) {
    folder = enter_made_folder(folder.get(), name);
  }

  const Path name = relative.filename();
  if (mount.shape == Shape::folder) return static_cast<bool>(enter_made_folder(folder.get(), name));
  if (mount.type == Mount::Type::link) {
    if (keep_if(S_IFLNK, folder.get(), name)) ::unlinkat(folder.get(), name.c_str(), 0);
    return ::symlinkat(mount.content.c_str(), folder.get(), name.c_str()) == 0 || errno == EEXIST;
  }
  return keep_if(S_IFREG, folder.get(), name) ||
         ::mknodat(folder.get(), name.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) == 0 ||
         errno == EEXIST;
}

}  // namespace

Result<void> prepare_private_home(const MountPlan& plan) {
  if (plan.kept_home.empty()) return {};
  if (auto made = os::make_private_folder(plan.kept_home.parent_path()); !made) return made;
  if (!enter_made_folder(AT_FDCWD, plan.kept_home)) {
    return os::system_failure("making " + plan.kept_home.string());
  }

  for (const Mount& mount : plan.mounts) {
    if (mount.in_home && !make_mount_point(plan, mount)) {
      return os::system_failure("making room for " + mount.at.string() + " in the agent's home");
    }
  }
  return {};
}

}  // namespace tipstaff::sandbox
