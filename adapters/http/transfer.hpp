// Moving a body from one stream to another, in bounded memory.
#pragma once

#include <cstdint>
#include <optional>

#include "adapters/http/attempt.hpp"
#include "adapters/http/inflow.hpp"
#include "adapters/http/pipeline.hpp"

namespace tipstaff::http {

/// Why a body was not delivered whole.
struct Mishap {
  enum class Culprit : std::uint8_t { sender, framing, filter, receiver };

  Culprit culprit = Culprit::sender;
  Rejection rejection;
};

/// One direction of one attempt.
class Transfer {
 public:
  /// `framing` is what the receiver was told. The head may still be queued on `to`, and then goes
  /// out with the first piece.
  Transfer(Attempt& attempt, Pipeline& filters, Direction direction, Inflow& from, io::Stream& to,
           Framing framing);

  /// Each piece is sent as soon as it has arrived and passed the filters.
  io::Task<std::optional<Mishap>> run();

 private:
  io::Task<std::optional<Mishap>> forward(Piece& piece);
  io::Task<bool> flush(std::string_view more = {});
  [[nodiscard]] bool may_splice() const;
  io::Task<bool> splice();
  [[nodiscard]] bool fits(const Piece& piece) const;
  [[nodiscard]] Mishap broken(Mishap::Culprit culprit, std::string_view cause) const;

  Attempt* attempt_;
  Pipeline* filters_;
  Direction direction_;
  Inflow* from_;
  io::Stream* to_;
  Framing framing_;
  std::uint64_t* tally_;
  std::uint64_t sent_ = 0;
};

}  // namespace tipstaff::http
