// The stdio transport: one message to a line.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::mcp {

constexpr std::size_t longest_message = 64 * mebibyte;

using Sink = std::function<void(std::string_view)>;

class LineReader {
 public:
  /// `name` is for messages.
  LineReader(int descriptor, std::string name) : descriptor_{descriptor}, name_{std::move(name)} {}

  /// Negative once the stream has ended, so that `poll` passes over it.
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool ended() const { return descriptor_ < 0; }

  /// Reads once, and hands over the lines that are now whole, but for blank ones.
  Result<void> read(const Sink& take);

 private:
  int descriptor_;
  std::string name_;
  std::string partial_;
};

/// `json` and a line break. Any break inside it, which some readers take for its end, is a space.
std::string as_line(std::string_view json);

/// Waits until it is all written. False when nobody reads any more.
bool write_line(int descriptor, std::string_view json);

}  // namespace tipstaff::mcp
