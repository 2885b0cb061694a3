#pragma once

#include <string>
#include <utility>

#include "adapters/browser/bell.hpp"
#include "adapters/net/stream.hpp"

namespace tipstaff::cdp {

/// The most that the guard holds of one message, or for one peer that does not read.
constexpr std::size_t largest_backlog = 128 * mebibyte;

/// What is to be sent on a stream, in order, by callers that cannot wait.
class Outbox {
 public:
  explicit Outbox(io::Stream& stream) : stream_{stream}, bell_{stream.socket().loop()} {}

  void add(std::string_view bytes) {
    waiting_ += bytes;
    bell_.ring();
  }

  /// Has `deliver` end once everything has been sent.
  void close() {
    closing_ = true;
    bell_.ring();
  }

  [[nodiscard]] std::size_t backlog() const { return waiting_.size(); }

  /// Sends until it is closed, or the stream breaks.
  io::Task<> deliver() {
    for (bool open = true; open;) {
      while (waiting_.empty()) {
        if (closing_) co_return;
        co_await bell_.wait();
      }
      const std::string bytes = std::exchange(waiting_, {});
      open = co_await stream_.send(bytes);
    }
  }

 private:
  io::Stream& stream_;
  Bell bell_;
  std::string waiting_;
  bool closing_ = false;
};

}  // namespace tipstaff::cdp
