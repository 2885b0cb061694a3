#pragma once

#include <cstdint>
#include <string_view>

#include "adapters/http/message.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::http {

/// Takes the framing off a body, without copying it. It is pure.
///
/// Beast's own decoder is not used, because in Boost 1.81 it puts no bound on a chunk's first line
/// and fails an assertion when the last chunk arrives in pieces.
class BodyDecoder {
 public:
  explicit BodyDecoder(Framing framing);

  /// The next bytes of the body, which are a part of `input`. It drops from the front of `input`
  /// what it has used. Empty when it is done, or needs more input.
  Result<std::string_view> decode(std::string_view& input);

  /// Tells it that the input has ended. False if the body has not.
  bool close();

  [[nodiscard]] bool done() const { return expecting_ == Part::nothing; }
  [[nodiscard]] Fields& trailers() { return trailers_; }

 private:
  enum class Part : std::uint8_t { bytes, chunk_size, chunk_end, trailers, nothing };

  std::string_view take_bytes(std::string_view& input);

  // Each is false when it needs more input.
  Result<bool> take_chunk_size(std::string_view& input);
  Result<bool> take_chunk_end(std::string_view& input);
  Result<bool> take_trailers(std::string_view& input);

  Framing::Kind kind_;
  Part expecting_ = Part::bytes;
  std::uint64_t left_;
  Fields trailers_;
};

}  // namespace tipstaff::http
