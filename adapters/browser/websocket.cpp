#include "adapters/browser/websocket.hpp"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

#include "kernel/base/base64.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::uint8_t text_opcode = 1;
constexpr std::uint8_t close_opcode = 8;
constexpr std::uint8_t ping_opcode = 9;
constexpr std::uint8_t pong_opcode = 10;
constexpr std::size_t largest_control_frame = 125;

/// RFC 6455, section 4.2.2.
std::string accept_value(std::string_view key) {
  const std::string salted = fmt::format("{}258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  ::SHA1(reinterpret_cast<const unsigned char*>(salted.data()), salted.size(), digest.data());
  return base64({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace

WebSocket::WebSocket(io::Stream& stream, std::string_view key, std::size_t largest_message)
    : stream_{stream}, outbox_{stream}, largest_message_{largest_message} {
  outbox_.add(
      fmt::format("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Accept: {}\r\n\r\n",
                  accept_value(key)));
}

io::Task<std::optional<std::string>> WebSocket::receive() {
  std::string message;
  std::string control;
  while (message.size() <= largest_message_ && control.size() <= largest_control_frame &&
         outbox_.backlog() <= largest_backlog) {
    std::string_view bytes = stream_.buffered();
    const std::optional<content::FramePart> part = frames_.next(bytes);
    stream_.consume(stream_.buffered().size() - bytes.size());
    if (!part) {
      const bool more = co_await stream_.fill();
      if (!more) co_return std::nullopt;
      continue;
    }

    (part->kind.is_control() ? control : message) += part->payload;
    if (!part->ends_frame) continue;
    if (part->kind.opcode == close_opcode) co_return std::nullopt;
    if (part->kind.opcode == ping_opcode) send_frame(pong_opcode, control);
    if (!part->kind.is_control() && part->kind.ends_message && message.size() <= largest_message_) {
      co_return message;
    }
    control.clear();
  }
  close(fmt::format("a message is over {} bytes (limits.tool_arguments)", largest_message_));
  co_return std::nullopt;
}

void WebSocket::send(std::string_view text) {
  send_frame(text_opcode, text);
}

void WebSocket::close(std::string_view reason) {
  constexpr std::string_view normal_closure = "\x03\xE8";
  send_frame(close_opcode, fmt::format("{}{}", normal_closure, reason));
  closed_ = true;
  outbox_.close();
}

void WebSocket::send_frame(std::uint8_t opcode, std::string_view payload) {
  if (closed_) return;
  std::string frame;
  content::write_frame(frame, {.opcode = opcode, .ends_message = true}, payload);
  outbox_.add(frame);
}

}  // namespace tipstaff::cdp
