// The server's side of a WebSocket, on a connection whose request has been read.
#pragma once

#include <optional>
#include <string>

#include "adapters/browser/outbox.hpp"
#include "kernel/content/websocket.hpp"

namespace tipstaff::cdp {

class WebSocket {
 public:
  /// `key` is the request's Sec-WebSocket-Key.
  WebSocket(io::Stream& stream, std::string_view key, std::size_t largest_message);

  /// The next whole message. Empty once the peer has left, or has sent one that is too large.
  io::Task<std::optional<std::string>> receive();

  void send(std::string_view text);

  /// Says goodbye, after all that was sent.
  void close(std::string_view reason);

  Outbox& outbox() { return outbox_; }

 private:
  void send_frame(std::uint8_t opcode, std::string_view payload);

  io::Stream& stream_;
  Outbox outbox_;
  content::FrameReader frames_;
  std::size_t largest_message_;
  bool closed_ = false;
};

}  // namespace tipstaff::cdp
