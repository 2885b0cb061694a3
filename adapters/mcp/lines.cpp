#include "adapters/mcp/lines.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace tipstaff::mcp {

Result<void> LineReader::read(const Sink& take) {
  std::array<char, 64 * kibibyte> bytes{};
  const auto size = ::read(descriptor_, bytes.data(), bytes.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return {};

  if (size <= 0) descriptor_ = -1;
  std::string_view fresh = size <= 0 ? "\n" : std::string_view(bytes.data(), size);
  for (auto end = fresh.find('\n'); end != std::string_view::npos; end = fresh.find('\n')) {
    partial_ += fresh.substr(0, end);
    fresh.remove_prefix(end + 1);
    if (partial_.find_first_not_of(" \t\r") != std::string::npos) take(partial_);
    partial_.clear();
  }

  partial_ += fresh;
  if (partial_.size() <= longest_message) return {};
  return failure(
      fmt::format("{} sent a message of over {} MiB", name_, longest_message / mebibyte));
}

std::string as_line(std::string_view json) {
  std::string line{json};
  std::ranges::replace_if(line, [](char c) { return c == '\r' || c == '\n'; }, ' ');
  return line += '\n';
}

bool write_line(int descriptor, std::string_view json) {
  const std::string line = as_line(json);
  for (std::string_view rest = line; !rest.empty();) {
    const auto written = ::write(descriptor, rest.data(), rest.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    if (written >= 0) rest.remove_prefix(written);

    pollfd writable{.fd = descriptor, .events = POLLOUT};
    if (written < 0) ::poll(&writable, 1, -1);
  }
  return true;
}

}  // namespace tipstaff::mcp
