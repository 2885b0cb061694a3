#include "adapters/docker/streams.hpp"

#include <array>
#include <cerrno>

namespace tipstaff::docker {

std::optional<Streams::Output> Streams::read() {
  if (Output early = take_frames(); !early.output.empty() || !early.errors.empty()) return early;

  std::array<char, 16384> buffer{};
  const auto size = TEMP_FAILURE_RETRY(::read(connection_.get(), buffer.data(), buffer.size()));
  if (size <= 0) return std::nullopt;
  unread_.append(buffer.data(), size);
  return take_frames();
}

/// A frame is its stream's number, three zeros, a big-endian length of four bytes, and the content.
Streams::Output Streams::take_frames() {
  if (terminal_) return {.output = std::exchange(unread_, {})};

  constexpr std::size_t head = 8;
  Output taken;
  while (unread_.size() >= head) {
    std::size_t length = 0;
    for (std::size_t at = 4; at < head; ++at) {
      length = length << 8 | static_cast<unsigned char>(unread_[at]);
    }
    if (unread_.size() < head + length) break;
    (unread_.front() == STDERR_FILENO ? taken.errors : taken.output).append(unread_, head, length);
    unread_.erase(0, head + length);
  }
  return taken;
}

}  // namespace tipstaff::docker
