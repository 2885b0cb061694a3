#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapters/http/filter.hpp"
#include "adapters/http/keyring.hpp"
#include "kernel/secret/range.hpp"
#include "kernel/secret/scrubber.hpp"

namespace tipstaff::http {

/// The inward half of the secrets' filter: nothing that a bound host says is passed on unread.
class Scrubbing {
 public:
  Scrubbing(const Passage& passage, Keyring& keyring) : passage_{&passage}, keyring_{&keyring} {}

  /// Call it in the same turn as the swap, so that it knows every value that is sent. It keeps the
  /// request from asking for what cannot be scrubbed. `rewritten` is undone before all else.
  Objection prepare(RequestHead& head, std::vector<secret::Substitution> rewritten);

  io::Task<Objection> response_head(ResponseHead& head, Inflow& body);

  /// Whether the body's pieces must go through `response_body`.
  [[nodiscard]] bool reads_body() const { return table_ && !body_scrubbed_; }
  io::Task<Objection> response_body(Piece& piece);

 private:
  [[nodiscard]] const Host& host() const { return std::get<Request>(passage_->plea.action).host; }
  [[nodiscard]] Rejection unscrubbable(std::string_view cause) const;

  Objection keep_up();
  void widen_range(RequestHead& head);
  Objection narrow_range(ResponseHead& head);
  void scrub(Fields& fields);
  io::Task<Objection> scrub(Piece& piece);
  io::Task<Objection> scrub_compressed(Piece& piece);
  io::Task<> await_short_body(const Framing& framing, Inflow& body);

  const Passage* passage_;
  Keyring* keyring_;
  /// The latest that the scrubber was given. Null while the host is bound to no secret.
  Keyring::Table table_;
  secret::Scrubber scrubber_;
  bool compressed_ = false;
  bool body_scrubbed_ = false;
  std::uint64_t rested_at_ = 0;
  std::string packed_;

  std::optional<secret::WidenedRange> range_;
  /// Set for a partial response, with how many replacements its heads took.
  std::optional<secret::Excerpt> excerpt_;
  std::uint64_t replacements_in_heads_ = 0;
};

}  // namespace tipstaff::http
