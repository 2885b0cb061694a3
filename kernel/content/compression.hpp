// HTTP's gzip and deflate codings, a bounded step at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

struct z_stream_s;

namespace tipstaff::content {

/// How the bytes on the wire carry the content.
enum class Wrapping : std::uint8_t { plain, gzip, deflate, websocket };

/// Takes gzip with any number of members, and deflate with or without its zlib envelope.
class Inflater {
 public:
  /// Consumes some of `input`. What it returns is good until the next call, and is empty only when
  /// more input is needed.
  Result<std::string_view> inflate(std::string_view& input);

  /// Whether what it has taken ends where a stream does, as nothing at all does too.
  [[nodiscard]] bool whole() const { return whole_; }

 private:
  std::shared_ptr<z_stream_s> stream_;
  std::string output_;
  bool whole_ = true;
};

class Deflater {
 public:
  enum class Flush : std::uint8_t { no, so_far, end };

  /// `wrapping` is gzip or deflate.
  explicit Deflater(Wrapping wrapping);

  void deflate(std::string_view input, Flush flush, std::string& out);

 private:
  std::shared_ptr<z_stream_s> stream_;
};

}  // namespace tipstaff::content
