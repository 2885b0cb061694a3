#include "adapters/http/transfer.hpp"

#include <iterator>

#include <fmt/format.h>

namespace tipstaff::http {
namespace {

/// A smaller piece is copied, so that it shares a system call with its neighbours.
constexpr std::size_t worth_a_send = 16 * kibibyte;

constexpr std::size_t worth_a_pipe = kibibyte;

}  // namespace

Transfer::Transfer(Attempt& attempt, Pipeline& filters, Direction direction, Inflow& from,
                   io::Stream& to, Framing framing)
    : attempt_{&attempt},
      filters_{&filters},
      direction_{direction},
      from_{&from},
      to_{&to},
      framing_{framing},
      tally_{direction == Direction::outward ? &attempt.outcome().bytes_sent
                                             : &attempt.outcome().bytes_received} {}

Mishap Transfer::broken(Mishap::Culprit culprit, std::string_view cause) const {
  const bool client = (direction_ == Direction::outward) == (culprit != Mishap::Culprit::receiver);
  return {culprit, dropped(fmt::format("from the {}: {}", client ? "client" : "origin", cause))};
}

io::Task<bool> Transfer::flush(std::string_view more) {
  if (to_->queued().empty() && more.empty()) co_return true;

  if (attempt_->stale()) co_await attempt_->standing();
  co_return co_await to_->send(more);
}

/// Bytes beyond a stated length would be read as another request, which nobody has judged.
bool Transfer::fits(const Piece& piece) const {
  if (framing_.kind == Framing::Kind::chunked || framing_.kind == Framing::Kind::until_close) {
    return true;
  }
  const std::uint64_t total = sent_ + piece.bytes.size();
  return piece.last ? total == framing_.length : total <= framing_.length;
}

io::Task<std::optional<Mishap>> Transfer::forward(Piece& piece) {
  using enum Mishap::Culprit;

  if (filters_->reads(direction_)) {
    Objection objection = co_await filters_->pass(piece, direction_);
    if (objection) co_return Mishap{filter, std::move(*objection)};
  }
  if (!fits(piece)) co_return Mishap{filter, unavailable("a filter changed the body's length")};

  std::string& queue = to_->queued();
  const bool chunked = framing_.kind == Framing::Kind::chunked;
  const std::string_view bytes = piece.bytes;
  if (chunked && !bytes.empty())
    fmt::format_to(std::back_inserter(queue), "{:x}\r\n", bytes.size());

  if (bytes.size() < worth_a_send && queue.size() < io::Stream::default_capacity) {
    queue += bytes;
  } else {
    const bool sent = co_await flush(bytes);
    if (!sent) co_return broken(receiver, to_->problem());
  }
  sent_ += bytes.size();
  *tally_ += bytes.size();

  if (chunked && !bytes.empty()) queue += "\r\n";
  if (chunked && piece.last) {
    queue += "0\r\n";
    write_fields(queue, *piece.trailers);
  }
  co_return std::nullopt;
}

bool Transfer::may_splice() const {
  return from_->unframed() && framing_.kind == Framing::Kind::until_close && filters_->empty() &&
         from_->stream().tls() == nullptr && to_->tls() == nullptr;
}

/// Moves bytes within the kernel for as long as they come in bulk. False if the receiver has gone.
io::Task<bool> Transfer::splice() {
  const auto pipe = attempt_->caller().services().pipes.take();
  for (bool in_bulk = pipe != nullptr; in_bulk;) {
    const std::size_t count = co_await from_->stream().splice_into(*pipe);
    if (attempt_->stale()) co_await attempt_->standing();

    const bool sent = co_await to_->splice_from(*pipe, count);
    if (!sent) co_return false;

    *tally_ += count;
    in_bulk = count >= worth_a_pipe;
  }
  co_return true;
}

io::Task<std::optional<Mishap>> Transfer::run() {
  using enum Mishap::Culprit;

  for (bool in_bulk = false;;) {
    Received<Piece> piece = from_->next();
    if (!piece) {
      // The receiver gets as much of a response as there was. A bad request is better not sent.
      const Breakdown& breakdown = piece.error();
      if (direction_ == Direction::inward) co_await flush();
      co_return broken(breakdown.kind == Breakdown::Kind::closed ? sender : framing,
                       breakdown.cause);
    }

    const bool last = piece->last;
    const bool starved = !last && piece->bytes.empty();
    if (!starved) {
      std::optional<Mishap> mishap = co_await forward(*piece);
      if (mishap) co_return mishap;
      if (!last) continue;
    }

    const bool sent = co_await flush();
    if (!sent) co_return broken(receiver, to_->problem());
    if (last) co_return std::nullopt;

    if (std::exchange(in_bulk, false) && may_splice()) {
      const bool spliced = co_await splice();
      if (!spliced) co_return broken(receiver, to_->problem());
    }
    co_await from_->stream().fill();
    in_bulk = from_->stream().full();
  }
}

}  // namespace tipstaff::http
