#include "kernel/content/websocket.hpp"

#include <algorithm>

namespace tipstaff::content {
namespace {

constexpr unsigned final_bit = 0x80;
constexpr unsigned reserved_bits = 0x70;
constexpr unsigned opcode_bits = 0x0F;
constexpr unsigned mask_bit = 0x80;
constexpr unsigned two_byte_size = 126;
constexpr unsigned eight_byte_size = 127;
constexpr std::size_t mask_size = 4;

unsigned frame_byte(std::string_view header, std::size_t at) {
  return static_cast<unsigned char>(header[at]);
}

bool is_masked(std::string_view header) {
  return (frame_byte(header, 1) & mask_bit) != 0;
}

std::size_t size_bytes(unsigned short_size) {
  if (short_size == eight_byte_size) return 8;
  return short_size == two_byte_size ? 2 : 0;
}

std::size_t frame_header_size(std::string_view start) {
  if (start.size() < 2) return 2;
  return 2 + size_bytes(frame_byte(start, 1) & ~mask_bit) + (is_masked(start) ? mask_size : 0);
}

}  // namespace

bool FrameReader::read_header(std::string_view& input) {
  while (header_.size() < frame_header_size(header_)) {
    if (input.empty()) return false;
    header_ += input.front();
    input.remove_prefix(1);
  }

  const unsigned short_size = frame_byte(header_, 1) & ~mask_bit;
  size_ = short_size < two_byte_size ? short_size : 0;
  for (std::size_t at = 0; at < size_bytes(short_size); ++at) {
    size_ = size_ << 8 | frame_byte(header_, 2 + at);
  }
  taken_ = 0;
  return true;
}

std::optional<FramePart> FrameReader::next(std::string_view& input) {
  in_payload_ = in_payload_ || read_header(input);
  if (!in_payload_ || (input.empty() && taken_ < size_)) return std::nullopt;

  const unsigned first = frame_byte(header_, 0);
  FramePart part{.kind = {.opcode = static_cast<std::uint8_t>(first & opcode_bits),
                          .ends_message = (first & final_bit) != 0,
                          .extended = (first & reserved_bits) != 0},
                 .payload = input.substr(0, std::min<std::uint64_t>(input.size(), size_ - taken_))};
  input.remove_prefix(part.payload.size());

  if (is_masked(header_)) {
    const std::string_view mask = std::string_view{header_}.substr(header_.size() - mask_size);
    unmasked_ = part.payload;
    for (std::size_t at = 0; at < unmasked_.size(); ++at) {
      unmasked_[at] = static_cast<char>(unmasked_[at] ^ mask[(taken_ + at) % mask_size]);
    }
    part.payload = unmasked_;
  }

  taken_ += part.payload.size();
  part.ends_frame = taken_ == size_;
  if (part.ends_frame) {
    header_.clear();
    in_payload_ = false;
  }
  return part;
}

void write_frame(std::string& out, FrameKind kind, std::string_view payload) {
  const std::uint64_t size = payload.size();
  auto short_size = static_cast<unsigned>(std::min<std::uint64_t>(size, two_byte_size));
  if (size > UINT16_MAX) short_size = eight_byte_size;

  out += static_cast<char>(kind.opcode | (kind.ends_message ? final_bit : 0));
  out += static_cast<char>(short_size);
  for (std::size_t left = size_bytes(short_size); left > 0; --left) {
    out += static_cast<char>(size >> (8 * (left - 1)));
  }
  out += payload;
}

}  // namespace tipstaff::content
