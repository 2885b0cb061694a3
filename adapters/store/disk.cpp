#include "adapters/store/disk.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::store {

Fault system_fault(std::string_view doing) {
  return {Fault::Kind::unavailable, os::system_failure(doing).value()};
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::string draft = path.string() + ".new";
  const os::Fd file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  if (!file) throw system_fault("cannot write " + draft);

  Result<void> written = os::write_all(file.get(), path.string(), content);
  if (written && ::rename(draft.c_str(), path.c_str()) != 0) {
    written = os::system_failure("cannot replace " + path.string());
  }
  if (!written) ::unlink(draft.c_str());
  must(written);
}

void sync_if_present(const std::filesystem::path& path) {
  const os::Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file && errno == ENOENT) return;
  if (!file || ::fsync(file.get()) != 0) throw system_fault("cannot sync " + path.string());
}

std::uint64_t size_of_files_in(const std::filesystem::path& folder) {
  std::uint64_t total = 0;
  std::error_code gone;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder, gone}) {
    const std::uintmax_t size = entry.file_size(gone);
    if (!gone) total += size;
  }
  return total;
}

}  // namespace tipstaff::store
