// The frames of RFC 6455, as far as a scanner needs them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tipstaff::content {

struct FrameKind {
  [[nodiscard]] bool is_control() const { return opcode >= 8; }

  /// Zero continues a message.
  std::uint8_t opcode = 0;
  bool ends_message = false;
  /// An extension has changed the payload.
  bool extended = false;
};

/// As much of one frame's payload as has arrived, unmasked.
struct FramePart {
  FrameKind kind;
  std::string_view payload;
  bool ends_frame = false;
};

class FrameReader {
 public:
  /// Consumes some of `input`. Empty when more is needed. The payload is good until the next call.
  std::optional<FramePart> next(std::string_view& input);

 private:
  bool read_header(std::string_view& input);

  std::string header_;
  bool in_payload_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t taken_ = 0;
  std::string unmasked_;
};

/// Appends it as a server sends it, without a mask.
void write_frame(std::string& out, FrameKind kind, std::string_view payload);

}  // namespace tipstaff::content
