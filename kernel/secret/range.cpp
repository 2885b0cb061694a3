#include "kernel/secret/range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace tipstaff::secret {
namespace {

/// Far beyond any resource, and far enough from overflow to add a margin to.
constexpr std::uint64_t farthest_offset = std::uint64_t{1} << 62;

bool take_word(std::string_view& text, std::string_view word) {
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::optional<std::uint64_t> take_offset(std::string_view& text) {
  std::uint64_t offset = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), offset);
  if (error != std::errc{}) return std::nullopt;

  text.remove_prefix(static_cast<std::size_t>(end - text.begin()));
  return std::min(offset, farthest_offset);
}

std::uint64_t less_by(std::uint64_t value, std::uint64_t amount) {
  return value - std::min(value, amount);
}

}  // namespace

std::string_view Excerpt::take(std::string_view bytes) {
  const std::uint64_t skipped = std::min<std::uint64_t>(skip, bytes.size());
  bytes = bytes.substr(skipped, size);
  skip -= skipped;
  size -= bytes.size();
  return bytes;
}

std::optional<WidenedRange> WidenedRange::of(std::string_view range, std::uint64_t margin) {
  WidenedRange widened;
  widened.margin_ = margin;
  if (!take_word(range, "bytes=")) return std::nullopt;
  widened.first_ = take_offset(range);
  if (!take_word(range, "-")) return std::nullopt;
  widened.last_ = take_offset(range);

  const std::optional<std::uint64_t> first = widened.first_;
  const std::optional<std::uint64_t> last = widened.last_;
  if (!range.empty() || (!first && !last) || (first && last && *last < *first)) return std::nullopt;
  return widened;
}

std::string WidenedRange::header() const {
  return fmt::format("bytes={}-{}", first_ ? std::to_string(less_by(*first_, margin_)) : "",
                     last_ ? std::to_string(*last_ + margin_) : "");
}

std::optional<Excerpt> WidenedRange::excerpt_of(std::string_view content_range) const {
  const auto after = [&](std::string_view word) {
    return take_word(content_range, word) ? take_offset(content_range) : std::nullopt;
  };
  const auto sent_first = after("bytes ");
  const auto sent_last = after("-");
  const auto total = after("/");
  if (!sent_first || !sent_last || !total || !content_range.empty()) return std::nullopt;

  const std::uint64_t begin = first_.value_or(less_by(*total, last_.value_or(0)));
  const std::uint64_t end = first_ && last_ ? std::min(*last_ + 1, *total) : *total;
  if (begin >= end) return Excerpt{.content_range = fmt::format("bytes */{}", *total)};

  if (*sent_first > less_by(begin, margin_) || *sent_last + 1 < std::min(end + margin_, *total)) {
    return std::nullopt;
  }
  return Excerpt{begin - *sent_first, end - begin,
                 fmt::format("bytes {}-{}/{}", begin, end - 1, *total)};
}

}  // namespace tipstaff::secret
