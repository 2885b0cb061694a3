#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tipstaff::http {

/// Reads big-endian fields. Past the end it gives zeros and nothing, and remembers that it ran out,
/// so a parser checks once rather than after each field.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_{bytes} {}

  std::string_view bytes(std::size_t count) {
    ran_out_ = ran_out_ || count > rest_.size();
    if (ran_out_) return rest_ = {};

    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint32_t number(std::size_t width) {
    std::uint32_t value = 0;
    for (const char byte : bytes(width)) {
      value = value << 8U | static_cast<unsigned char>(byte);
    }
    return value;
  }

  /// The bytes that follow their own count.
  std::string_view counted(std::size_t width) { return bytes(number(width)); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

inline void write_number(std::string& out, std::uint32_t value, std::size_t width) {
  while (width-- > 0) {
    out += static_cast<char>(value >> (8 * width));
  }
}

}  // namespace tipstaff::http
