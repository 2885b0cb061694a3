#include "tools/cli/run_streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <stdexcept>

namespace tipstaff::cli {
namespace {

/// A connected Unix stream is as good as a pipe. Any other socket can be pointed somewhere else.
bool is_loose_socket(int stream) {
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  if (::getpeername(stream, reinterpret_cast<sockaddr*>(&peer), &size) != 0) return true;

  int type = 0;
  size = sizeof type;
  ::getsockopt(stream, SOL_SOCKET, SO_TYPE, &type, &size);
  return peer.ss_family != AF_UNIX || type == SOCK_DGRAM;
}

}  // namespace

Result<void> check_streams() {
  int stream = 0;
  for (const char* name : {"input", "output", "error"}) {
    struct stat status{};
    if (::fstat(stream, &status) != 0) ::open("/dev/null", O_RDWR);
    if (S_ISDIR(status.st_mode) || (S_ISSOCK(status.st_mode) && is_loose_socket(stream))) {
      return failure(
          fmt::format("standard {} is a {}, which would lead out of the sandbox. "
                      "Use a pipe instead",
                      name, S_ISDIR(status.st_mode) ? "folder" : "socket"));
    }
    ++stream;
  }
  return {};
}

FileInput::FileInput() {
  struct stat status{};
  if (::fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode)) return;

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error{"too many files are open"};
  reader_.reset(ends[0]);
  writer_.reset(ends[1]);
  ::fcntl(writer_.get(), F_SETFL, O_NONBLOCK);
  position_ = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
}

FileInput::~FileInput() {
  int unread = 0;
  if (reader_ && ::ioctl(reader_.get(), FIONREAD, &unread) == 0) {
    ::lseek(STDIN_FILENO, position_ - unread, SEEK_SET);
  }
}

void FileInput::feed() {
  std::array<char, 65536> bytes{};
  const auto size = ::pread(STDIN_FILENO, bytes.data(), bytes.size(), position_);
  if (size <= 0) {
    writer_.reset();
    return;
  }
  if (const auto fed = ::write(writer_.get(), bytes.data(), size); fed > 0) position_ += fed;
}

}  // namespace tipstaff::cli
