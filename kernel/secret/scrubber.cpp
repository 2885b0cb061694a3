#include "kernel/secret/scrubber.hpp"

#include <algorithm>
#include <utility>

#include "kernel/base/base64.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::secret {
namespace {

using content::Wrapping;

/// The disguises of a shorter value would turn up by chance.
constexpr std::size_t shortest_disguised = 6;

/// A longer frame is passed on in fragments.
constexpr std::size_t longest_whole_frame = mebibyte;
constexpr std::size_t longest_control_frame = 125;

/// The base64 symbols that depend on `bytes` alone, when `lead` bytes of a group come before them.
std::string own_symbols(std::string_view bytes, std::size_t lead) {
  const std::size_t first = (lead * 8 + 5) / 6;
  const std::size_t end = (lead + bytes.size()) * 8 / 6;
  return base64(std::string(lead, '\0').append(bytes)).substr(first, end - first);
}

/// The symbols on either side stay, with a few bits of the value. Filler takes those up and keeps
/// the alignment, so that the whole still decodes and shows the placeholder.
std::string filled_out(std::string_view placeholder, std::size_t value_size, std::size_t lead) {
  std::string filled{lead == 0 ? "" : "a"};
  filled += placeholder;
  if ((lead + value_size) % 3 != 0) filled += 'a';
  while (filled.size() % 3 != value_size % 3) {
    filled += 'a';
  }
  return filled;
}

std::string url_safe(std::string symbols) {
  std::ranges::replace(symbols, '+', '-');
  std::ranges::replace(symbols, '/', '_');
  return symbols;
}

std::string_view through(std::vector<Replacer>& stages, std::string_view bytes, bool last) {
  for (Replacer& stage : stages) {
    bytes = stage.feed(bytes, last);
  }
  return bytes;
}

}  // namespace

std::vector<Substitution> disguises_of(std::string_view value, std::string_view placeholder) {
  std::vector<Substitution> all{{std::string{value}, std::string{placeholder}}};
  if (value.size() < shortest_disguised) return all;

  const auto add_base64 = [&](const std::string& word, const std::string& replacement) {
    all.push_back({word, replacement});
    if (url_safe(word) != word) all.push_back({url_safe(word), url_safe(replacement)});
  };
  for (std::size_t lead = 0; lead < 3; ++lead) {
    add_base64(own_symbols(value, lead),
               own_symbols(filled_out(placeholder, value.size(), lead), lead));
  }
  if (value.size() % 3 != 0) add_base64(base64(value), base64(placeholder));
  all.push_back({hex(value), hex(placeholder)});
  return all;
}

void Scrubber::add(std::shared_ptr<const Substitutions> table) {
  stages_.emplace_back(table);
  tables_.push_back(std::move(table));
}

void Scrubber::scrub_text(std::string& text) {
  const std::string_view scrubbed = through(stages_, text, true);
  if (scrubbed.data() != text.data()) text = scrubbed;
}

std::uint64_t Scrubber::replacements() const {
  std::uint64_t count = 0;
  for (const Replacer& stage : stages_) {
    count += stage.replacements();
  }
  return count;
}

void Scrubber::begin_body(Wrapping wrapping) {
  wrapping_ = wrapping;
}

Result<std::string_view> Scrubber::scrub_body(std::string_view bytes, bool last) {
  if (wrapping_ == Wrapping::plain) return through(stages_, bytes, last);

  wrapped_.clear();
  const Result<void> done =
      wrapping_ == Wrapping::websocket ? scrub_frames(bytes) : scrub_compressed(bytes, last);
  return done.map([this] { return std::string_view{wrapped_}; });
}

// Packing it again keeps the response as the origin labelled it, and as small as it came.
Result<void> Scrubber::scrub_compressed(std::string_view bytes, bool last) {
  using Flush = content::Deflater::Flush;
  if (!deflater_ && bytes.empty()) return {};
  content::Deflater& deflater = deflater_ ? *deflater_ : deflater_.emplace(wrapping_);

  for (;;) {
    const Result<std::string_view> content = inflater_.inflate(bytes);
    if (!content) return failure(content.error());
    if (content->empty()) break;

    unwrapped_ += content->size();
    deflater.deflate(through(stages_, *content, false), Flush::no, wrapped_);
  }

  if (last && !inflater_.whole()) return failure("its compressed data is cut short");
  deflater.deflate(through(stages_, {}, last), last ? Flush::end : Flush::so_far, wrapped_);
  return {};
}

Result<void> Scrubber::scrub_frames(std::string_view bytes) {
  while (const std::optional<content::FramePart> part = frames_.next(bytes)) {
    if (part->kind.extended) return failure("it uses a WebSocket extension");

    if (!part->kind.is_control()) {
      scrub_message(*part);
    } else if (const Result<void> done = scrub_control(*part); !done) {
      return done;
    }
  }
  return {};
}

// It may come between the fragments of a message, so it is scrubbed apart from them.
Result<void> Scrubber::scrub_control(const content::FramePart& part) {
  control_ += part.payload;
  if (control_.size() > longest_control_frame) return failure("a control frame is too long");
  if (!part.ends_frame) return {};

  Stages apart{tables_.begin(), tables_.end()};
  content::write_frame(wrapped_, part.kind,
                       through(apart, control_, true).substr(0, longest_control_frame));
  control_.clear();
  return {};
}

void Scrubber::scrub_message(const content::FramePart& part) {
  if (!in_frame_ && part.kind.opcode != 0) opcode_ = part.kind.opcode;
  in_frame_ = !part.ends_frame;

  const bool ends_message = part.ends_frame && part.kind.ends_message;
  message_ += through(stages_, part.payload, ends_message);
  if (!part.ends_frame && message_.size() < longest_whole_frame) return;

  content::write_frame(wrapped_, {std::exchange(opcode_, 0), ends_message}, message_);
  message_.clear();
}

}  // namespace tipstaff::secret
