#include "adapters/http/scrubbing.hpp"

#include <fmt/core.h>

#include "adapters/http/coding.hpp"
#include "adapters/net/wait.hpp"

namespace tipstaff::http {
namespace {

/// A body up to this long that follows its head this closely is scrubbed whole, and keeps a
/// Content-Length. Any other is streamed in chunks.
constexpr std::size_t longest_short_body = 256 * kibibyte;
constexpr Duration short_body_patience{20};

}  // namespace

Rejection Scrubbing::unscrubbable(std::string_view cause) const {
  return origin_failed(
      fmt::format("the response from {} cannot be searched for secrets: {}", host().text, cause));
}

// A stream can outlast a rotation, and then tell of the new value.
Objection Scrubbing::keep_up() {
  Result<Keyring::Table> table = keyring_->table_for(passage_->runtime.world().registry, host());
  if (!table) return unavailable(table.error());

  if (*table && *table != table_) {
    table_ = std::move(*table);
    scrubber_.add(table_);
  }
  return std::nullopt;
}

Objection Scrubbing::prepare(RequestHead& head, std::vector<secret::Substitution> rewritten) {
  if (!rewritten.empty()) {
    scrubber_.add(std::make_shared<const secret::Substitutions>(std::move(rewritten)));
  }
  if (Objection objection = keep_up(); objection || !table_) return objection;

  accept_known_codings(head);
  if (head.fields.count("Range") > 0) widen_range(head);
  return std::nullopt;
}

void Scrubbing::widen_range(RequestHead& head) {
  range_ = secret::WidenedRange::of(*head.fields.find("Range"), table_->reach());

  // Any server may ignore a range, so a client must be ready for the whole.
  if (!range_) return head.fields.erase("Range");

  head.fields.set("Range", range_->header());
  head.fields.set("Accept-Encoding", "identity");
}

Objection Scrubbing::narrow_range(ResponseHead& head) {
  const std::string* sent = head.fields.find("Content-Range");
  if (range_ && sent != nullptr && wrapping_of(head) == content::Wrapping::plain) {
    excerpt_ = range_->excerpt_of(*sent);
  }
  if (!excerpt_) return unscrubbable("it is a part that may cut one in two");

  replacements_in_heads_ = scrubber_.replacements();
  head.fields.set("Content-Range", excerpt_->content_range);
  if (head.framing.kind == Framing::Kind::none) {
    head.fields.set("Content-Length", std::to_string(excerpt_->size));
  }
  if (excerpt_->size == 0) {
    head.status = 416;
    head.reason = "Range Not Satisfiable";
  }
  return std::nullopt;
}

void Scrubbing::scrub(Fields& fields) {
  for (auto& [name, value] : fields.all) {
    scrubber_.scrub_text(name);
    scrubber_.scrub_text(value);
  }
}

io::Task<> Scrubbing::await_short_body(const Framing& framing, Inflow& body) {
  if (framing.kind != Framing::Kind::length || framing.length > longest_short_body) co_return;

  // A body that breaks off is found to have done so again when it is streamed.
  io::Task<Received<void>> holding = body.hold(longest_short_body);
  if (body.stream().buffered().size() >= framing.length) {
    co_await holding;
  } else {
    co_await io::within(passage_->runtime.loop(), short_body_patience, std::move(holding));
  }
}

io::Task<Objection> Scrubbing::response_head(ResponseHead& head, Inflow& body) {
  if (Objection objection = keep_up(); objection || !table_) co_return objection;

  std::optional<content::Wrapping> wrapping = wrapping_of(head);
  if (head.status == 101) {
    if (!head.fields.lists("Upgrade", "websocket")) {
      co_return unscrubbable("it switches to a protocol other than WebSocket");
    }
    wrapping = content::Wrapping::websocket;
  }

  scrubber_.scrub_text(head.reason);
  scrub(head.fields);
  if (head.status == 206) {
    if (Objection objection = narrow_range(head)) co_return objection;
  }
  if (!head.framing.has_body() && head.status != 101) co_return std::nullopt;
  if (!wrapping) co_return unscrubbable("its Content-Encoding is not gzip or deflate");

  scrubber_.begin_body(*wrapping);
  compressed_ = is_compressed(*wrapping);
  if (compressed_ || excerpt_) {
    // They are of other bytes than the client will get.
    for (const std::string_view name : {"Content-Digest", "Content-MD5", "Digest", "Repr-Digest"}) {
      head.fields.erase(name);
    }
  }

  co_await await_short_body(head.framing, body);
  if (head.framing.kind != Framing::Kind::length || !body.complete()) {
    let_resize(head);
    if (excerpt_) head.framing = {Framing::Kind::length, excerpt_->size};
    co_return std::nullopt;
  }

  Piece whole{.bytes = body.held(), .last = true};
  Objection objection = co_await scrub(whole);
  if (!objection) body.held() = whole.bytes;
  body_scrubbed_ = true;
  co_return objection;
}

io::Task<Objection> Scrubbing::scrub(Piece& piece) {
  if (compressed_) co_return co_await scrub_compressed(piece);

  const Result<std::string_view> bytes = scrubber_.scrub_body(piece.bytes, piece.last);
  if (!bytes) co_return unscrubbable(bytes.error());

  // A placeholder has another length, which would put every later byte at the wrong offset.
  if (excerpt_ && scrubber_.replacements() != replacements_in_heads_) {
    co_return origin_failed("a secret lies in or near that range; ask for the whole resource");
  }
  piece.bytes = excerpt_ ? excerpt_->take(*bytes) : *bytes;
  co_return std::nullopt;
}

io::Task<Objection> Scrubbing::scrub_compressed(Piece& piece) {
  packed_.clear();
  std::string_view rest = piece.bytes;
  do {
    const std::string_view slice = rest.substr(0, packed_slice);
    rest.remove_prefix(slice.size());
    const Result<std::string_view> bytes = scrubber_.scrub_body(slice, piece.last && rest.empty());
    if (!bytes) co_return unscrubbable(bytes.error());
    packed_ += *bytes;

    if (scrubber_.effort() - rested_at_ > unpacking_stint) {
      rested_at_ = scrubber_.effort();
      co_await io::yield(passage_->runtime.loop());
    }
  } while (!rest.empty());

  piece.bytes = packed_;
  co_return std::nullopt;
}

io::Task<Objection> Scrubbing::response_body(Piece& piece) {
  Objection objection = keep_up();
  if (!objection) objection = co_await scrub(piece);
  if (objection || piece.trailers == nullptr || piece.trailers->all.empty()) co_return objection;

  // The piece may lie in the scrubber's own storage, which it is about to use again.
  packed_ = std::string{piece.bytes};
  piece.bytes = packed_;
  scrub(*piece.trailers);
  co_return std::nullopt;
}

}  // namespace tipstaff::http
