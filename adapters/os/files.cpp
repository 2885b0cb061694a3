#include "adapters/os/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "adapters/os/fd.hpp"

namespace tipstaff::os {

tl::unexpected<std::string> system_failure(std::string_view doing) {
  return failure(fmt::format("{}: {}", doing, std::generic_category().message(errno)));
}

Result<std::string> read_all(int descriptor, std::string_view name, std::size_t limit) {
  std::string content;
  std::array<char, 65536> buffer;
  while (true) {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return content;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure(fmt::format("cannot read {}", name));

    content.append(buffer.data(), static_cast<std::size_t>(count));
    if (content.size() > limit) {
      return failure(fmt::format("{} is larger than the limit of {} bytes", name, limit));
    }
  }
}

Result<void> write_all(int descriptor, std::string_view name, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(descriptor, content.data(), content.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_failure(fmt::format("cannot write {}", name));
    content.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return system_failure("cannot open " + path.string());
  return read_all(file.get(), path.string(), limit);
}

Result<void> write_private_file(const std::filesystem::path& path, std::string_view content) {
  const std::string doing = "cannot write " + path.string();
  std::string draft = path.string() + ".XXXXXX";
  const Fd file{::mkostemp(draft.data(), O_CLOEXEC)};
  if (!file) return system_failure(doing);

  Result<void> written = write_all(file.get(), path.string(), content);
  if (written && (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0)) {
    written = system_failure(doing);
  }
  if (!written) {
    ::unlink(draft.c_str());
    return written;
  }

  const std::filesystem::path parent = path.has_parent_path() ? path.parent_path() : ".";
  const Fd folder{::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!folder || ::fsync(folder.get()) != 0) return system_failure(doing);
  return {};
}

Result<void> make_private_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error) std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
  if (error) return failure(fmt::format("cannot make {}: {}", path.string(), error.message()));
  return {};
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t got = ::getrandom(bytes.data() + filled, count - filled, 0);
    if (got < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "getrandom");
    }
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return bytes;
}

}  // namespace tipstaff::os
