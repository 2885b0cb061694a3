#include "adapters/http/inflow.hpp"

#include <utility>

#include <fmt/format.h>

#include "adapters/http/head_parser.hpp"

namespace tipstaff::http {
namespace {

tl::unexpected<Breakdown> breakdown(Breakdown::Kind kind, std::string cause) {
  return tl::unexpected{Breakdown{kind, std::move(cause)}};
}

/// Some clients end a body with a line break that is no part of it (RFC 9112, 2.2).
void skip_blank_lines(io::Stream& stream) {
  while (stream.buffered().starts_with("\r\n")) {
    stream.consume(2);
  }
}

/// So that another protocol is told at once, rather than left waiting.
bool could_begin_head(std::string_view bytes) {
  if (bytes.empty()) return true;
  if (bytes.front() != '\r' && bytes.front() <= ' ') return false;

  const std::size_t line_end = bytes.find('\n');
  return line_end == std::string_view::npos ||
         bytes.substr(0, line_end).find("HTTP/") != std::string_view::npos;
}

}  // namespace

io::Task<Received<std::string_view>> receive_head(io::Stream& stream, std::size_t limit) {
  using enum Breakdown::Kind;

  for (std::size_t searched = 0;;) {
    skip_blank_lines(stream);
    const std::string_view bytes = stream.buffered().substr(0, limit);
    if (const auto size = head_size(bytes, searched)) {
      stream.consume(*size);
      co_return bytes.substr(0, *size);
    }

    if (!could_begin_head(bytes)) co_return breakdown(malformed, "it is not HTTP/1");
    if (bytes.size() == limit) {
      co_return breakdown(
          too_long,
          fmt::format("the head is over the limit of {} bytes (limits.http_head)", limit));
    }

    searched = bytes.size();
    const bool more = co_await stream.fill();
    if (!more) co_return breakdown(closed, stream.problem());
  }
}

Inflow::Inflow(io::Stream& stream, Framing framing, bool expects_continue)
    : stream_{&stream},
      decoder_{framing},
      unframed_{framing.kind == Framing::Kind::until_close},
      expects_continue_{expects_continue} {}

Received<std::string_view> Inflow::decode() {
  std::string_view input = stream_->buffered();
  const Result<std::string_view> bytes = decoder_.decode(input);
  if (!bytes) return breakdown(Breakdown::Kind::malformed, bytes.error());
  stream_->consume(stream_->buffered().size() - input.size());

  using enum io::Stream::Input;
  if (!bytes->empty() || complete() || stream_->input() == open) return *bytes;
  if (stream_->input() != broken && decoder_.close()) return *bytes;
  return breakdown(Breakdown::Kind::closed, stream_->problem());
}

io::Task<Received<void>> Inflow::hold(std::size_t limit) {
  if (expects_continue_ && !complete() && !std::exchange(invited_, true)) {
    co_await stream_->send("HTTP/1.1 100 Continue\r\n\r\n");
  }

  while (!complete() && held_.size() <= limit) {
    const Received<std::string_view> bytes = decode();
    if (!bytes) co_return tl::unexpected{bytes.error()};

    held_ += *bytes;
    if (bytes->empty() && !complete()) co_await stream_->fill();
  }
  co_return Received<void>{};
}

Received<Piece> Inflow::next() {
  Piece piece;
  if (!held_.empty() && !std::exchange(held_given_, true)) {
    piece.bytes = held_;
  } else {
    const Received<std::string_view> bytes = decode();
    if (!bytes) return tl::unexpected{bytes.error()};
    piece.bytes = *bytes;
  }

  piece.last = complete();
  if (piece.last) piece.trailers = &decoder_.trailers();
  return piece;
}

}  // namespace tipstaff::http
