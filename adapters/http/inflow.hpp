// Heads and bodies as they arrive on a stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "adapters/http/body_decoder.hpp"
#include "adapters/net/stream.hpp"

namespace tipstaff::http {

/// Why the rest of a message will not come.
struct Breakdown {
  enum class Kind : std::uint8_t { closed, too_long, malformed };

  Kind kind = Kind::closed;
  std::string cause;
};

template <class Value>
using Received = tl::expected<Value, Breakdown>;

/// Waits for a whole head and consumes it. The text is valid until the stream is next filled.
io::Task<Received<std::string_view>> receive_head(io::Stream& stream, std::size_t limit);

/// A part of a body, without its framing.
struct Piece {
  std::string_view bytes;
  bool last = false;
  /// With the last piece. Only a chunked body can carry them.
  Fields* trailers = nullptr;
};

/// One body, or one direction of a connection that is not HTTP.
class Inflow {
 public:
  /// `expects_continue`: its sender may be waiting for "100 Continue".
  Inflow(io::Stream& stream, Framing framing, bool expects_continue = false);

  /// Reads ahead until more than `limit` bytes are held, or all of them. Only before `next`.
  io::Task<Received<void>> hold(std::size_t limit);

  /// What `hold` read. It becomes the first piece, with any changes.
  [[nodiscard]] std::string& held() { return held_; }

  /// Whether all of it has been read from the stream.
  [[nodiscard]] bool complete() const { return decoder_.done(); }

  /// Whether it is all that the stream will bring.
  [[nodiscard]] bool unframed() const { return unframed_; }

  /// Whether `hold` has told the sender to continue.
  [[nodiscard]] bool invited() const { return invited_; }

  /// What has arrived, valid until the next call or fill. A piece that is neither last nor has any
  /// bytes means that the stream must be filled first.
  Received<Piece> next();

  [[nodiscard]] io::Stream& stream() const { return *stream_; }

 private:
  Received<std::string_view> decode();

  io::Stream* stream_;
  BodyDecoder decoder_;
  bool unframed_;
  std::string held_;
  bool held_given_ = false;
  bool expects_continue_;
  bool invited_ = false;
};

}  // namespace tipstaff::http
