#include "adapters/os/beneath.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "adapters/os/files.hpp"
#include "kernel/base/id.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/safe_path.hpp"

namespace tipstaff::os {
namespace {

/// Linux gives up on ".." when anything is renamed meanwhile.
constexpr int most_open_tries = 64;

tl::unexpected<std::string> cannot_open(std::string_view path, Links links) {
  const int cause = errno;
  const std::string doing = "cannot open " + text::quote(path);
  auto failed = system_failure(doing);
  if (cause == EXDEV) failed = failure(doing + ": it leads outside its root folder");
  if (cause == ELOOP && links == Links::refuse) {
    failed = failure(doing + ": it leads through a symbolic link");
  }
  errno = cause;
  return failed;
}

}  // namespace

Result<Root> Root::at(const std::filesystem::path& folder, Links links) {
  Fd opened{::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
  if (!opened) return system_failure("cannot open " + text::quote(folder.native()));
  return Root{std::move(opened), links};
}

Result<Fd> Root::open(std::string_view path, int flags, mode_t mode) const {
  errno = EINVAL;
  if (path.find('\0') != std::string_view::npos) return cannot_open(path, links_);

  flags |= (flags & O_PATH) != 0 ? O_CLOEXEC : O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
  open_how how{.flags = static_cast<std::uint64_t>(flags),
               .mode = (flags & O_CREAT) != 0 ? mode : 0,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  if (links_ == Links::refuse) how.resolve |= RESOLVE_NO_SYMLINKS;

  const std::string name{path};
  for (int tries = 0; tries < most_open_tries; ++tries) {
    Fd opened{
        static_cast<int>(::syscall(SYS_openat2, descriptor(), name.c_str(), &how, sizeof how))};
    if (opened) return opened;
    if (errno != EAGAIN && errno != EINTR) break;
  }
  return cannot_open(path, links_);
}

Result<Fd> Root::open_file(std::string_view path, int flags, mode_t mode) const {
  Result<Fd> file = open(path, flags, mode);
  struct stat status{};
  if (!file || (::fstat(file->get(), &status) == 0 && S_ISREG(status.st_mode))) return file;
  return failure(text::quote(path) +
                 (S_ISDIR(status.st_mode) ? " is a folder" : " is not a regular file"));
}

Result<Root> Root::folder(std::string_view path) const {
  return open(path, O_PATH | O_DIRECTORY).map([&](Fd opened) {
    return Root{std::move(opened), links_};
  });
}

Result<Root> Root::make_folder(std::string_view path, mode_t mode) const {
  const auto safe = text::safe_path(path);
  if (!safe) return failure(safe.error());
  if (auto found = folder(*safe); found || errno != ENOENT) return found;

  std::filesystem::path reached = ".";
  for (const std::filesystem::path& name : std::filesystem::path{*safe}) {
    const auto parent = folder(reached.native());
    if (!parent) return failure(parent.error());
    if (::mkdirat(parent->descriptor(), name.c_str(), mode) != 0 && errno != EEXIST) {
      return system_failure("cannot make " + text::quote(path));
    }
    reached /= name;
  }
  return folder(*safe);
}

Result<std::string> Root::read(std::string_view path, std::size_t limit) const {
  return open_file(path, O_RDONLY).and_then([&](const Fd& file) {
    return read_all(file.get(), text::quote(path), limit);
  });
}

Result<void> Root::write(std::string_view path, std::string_view content, mode_t mode) const {
  const auto safe = text::safe_path(path);
  if (!safe) return failure(safe.error());
  const std::filesystem::path target = *safe;
  const auto parent = make_folder(target.parent_path().native());
  if (!parent) return failure(parent.error());

  const int within = parent->descriptor();
  const std::string draft = ".tipstaff-" + id_from(random_bytes(id_length));
  const Fd file{::openat(within, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  if (!file) return system_failure("cannot write " + text::quote(path));

  // The umask is for new files: it must not narrow a mode that the old one had.
  struct stat old{};
  if (::fstatat(within, target.filename().c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0 &&
      S_ISREG(old.st_mode) && (old.st_mode & ACCESSPERMS) == mode) {
    ::fchmod(file.get(), mode);
  }

  Result<void> written = write_all(file.get(), text::quote(path), content);
  if (written && ::renameat(within, draft.c_str(), within, target.filename().c_str()) != 0) {
    written = system_failure("cannot write " + text::quote(path));
  }
  if (!written) ::unlinkat(within, draft.c_str(), 0);
  return written;
}

Result<std::vector<FolderEntry>> Root::list(std::string_view path) const {
  Result<Fd> opened = open(path, O_RDONLY | O_DIRECTORY);
  if (!opened) return failure(opened.error());
  const auto close = [](DIR* stream) { ::closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream{::fdopendir(opened->get()), close};
  if (!stream) return system_failure("cannot list " + text::quote(path));
  const int within = opened->release();

  std::vector<FolderEntry> entries;
  for (errno = 0; const dirent* found = ::readdir(stream.get()); errno = 0) {
    FolderEntry entry{.name = found->d_name};
    if (entry.name == "." || entry.name == "..") continue;
    if (::fstatat(within, found->d_name, &entry.status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back(std::move(entry));
    } else if (errno != ENOENT) {
      break;
    }
  }
  if (errno != 0) return system_failure("cannot list " + text::quote(path));

  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

std::string descriptor_path(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

Result<std::filesystem::path> real_path_of(int descriptor) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::read_symlink(descriptor_path(descriptor), error);
  if (error) return failure("cannot tell where an open file is: " + error.message());
  return path;
}

}  // namespace tipstaff::os
