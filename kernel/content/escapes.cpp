#include "kernel/content/escapes.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "kernel/text/ascii.hpp"

namespace tipstaff::content {
namespace {

constexpr std::string_view upper_hex_digits = "0123456789ABCDEF";
constexpr std::string_view lower_hex_digits = "0123456789abcdef";

Glyph literal_glyph(std::string_view text) {
  return {static_cast<unsigned char>(text.front()), 1};
}

/// An escape with `count` hexadecimal digits after `lead` bytes.
Glyph hex_glyph(std::string_view text, std::size_t lead, std::size_t count) {
  const std::string_view digits = text.substr(lead, count);
  if (!std::ranges::all_of(digits, text::is_hex_digit)) return literal_glyph(text);
  if (digits.size() < count) return {};

  std::uint32_t code = 0;
  std::from_chars(digits.begin(), digits.end(), code, 16);
  return {code, lead + count};
}

Glyph json_glyph(std::string_view text) {
  constexpr std::string_view letters = R"("\/bfnrt')";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t'";
  if (text.size() < 2) return {};
  if (text[1] == 'u') return hex_glyph(text, 2, 4);

  const std::size_t known = letters.find(text[1]);
  if (known == std::string_view::npos) return literal_glyph(text);
  return {static_cast<unsigned char>(meanings[known]), 2};
}

Glyph numbered_entity(std::string_view text) {
  const bool is_hex = text.starts_with("&#x") || text.starts_with("&#X");
  const std::string_view rest = text.substr(0, longest_glyph).substr(is_hex ? 3 : 2);

  std::uint32_t code = 0;
  const char* end = std::from_chars(rest.begin(), rest.end(), code, is_hex ? 16 : 10).ptr;
  if (end == rest.end()) return text.size() < longest_glyph ? Glyph{} : literal_glyph(text);
  if (end == rest.begin() || *end != ';') return literal_glyph(text);
  return {code, static_cast<std::size_t>(end + 1 - text.begin())};
}

Glyph markup_glyph(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char32_t>, 5> named{
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}}};
  if (text.starts_with("&#")) return numbered_entity(text);

  for (const auto& [entity, code] : named) {
    if (text.starts_with(entity)) return {code, entity.size()};
    if (entity.starts_with(text)) return {};
  }
  return literal_glyph(text);
}

}  // namespace

Glyph first_glyph(std::string_view text, Escaping escaping) {
  if (text.empty()) return {};

  const char sign = text.front();
  if (sign == '%' && escaping == Escaping::percent) return hex_glyph(text, 1, 2);
  if (sign == '\\' && escaping == Escaping::json) return json_glyph(text);
  if (sign == '&' && escaping == Escaping::markup) return markup_glyph(text);
  return literal_glyph(text);
}

bool ends_inside_escape(std::string_view text) {
  for (std::size_t size = 1; size <= std::min(text.size(), longest_glyph); ++size) {
    const std::string_view end = text.substr(text.size() - size);
    if (first_glyph(end, Escaping::percent).size == 0) return true;
    if (first_glyph(end, Escaping::json).size == 0) return true;
  }
  return false;
}

std::string percent_encoded(std::string_view bytes) {
  std::string encoded;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "-._~")) {
      encoded += c;
    } else {
      encoded += {'%', upper_hex_digits[byte / 16], upper_hex_digits[byte % 16]};
    }
  }
  return encoded;
}

void Sieve::admit(std::size_t group, std::string_view word) {
  const Groups bit = Groups{1} << (group % group_count);
  const auto mark = [bit](std::array<Groups, 256>& table, std::string_view bytes) {
    for (const unsigned char byte : bytes) {
      table[byte] |= bit;
    }
  };

  mark(first_, word.substr(0, 1));
  mark(first_, word.starts_with(' ') ? "%\\&+" : "%\\&");

  // A sign has spellings of its own, too many to be worth listing.
  if (word.size() < 2 || !text::is_alphanumeric(word.front())) {
    for (Groups& groups : second_) {
      groups |= bit;
    }
    return;
  }
  const std::size_t high = static_cast<unsigned char>(word.front()) / 16;
  mark(second_, word.substr(1, 1));
  mark(second_, lower_hex_digits.substr(high, 1));
  mark(second_, word[1] == ' ' ? "%\\&u#+" : "%\\&u#");
}

std::size_t Sieve::next(std::string_view text, std::size_t from) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  const Groups* first = first_.data();
  const Groups* second = second_.data();
  const auto at_pair = [&](std::size_t at) { return first[bytes[at]] & second[bytes[at + 1]]; };
  const std::size_t size = text.size();

  std::size_t at = from;
  while (at + 4 < size &&
         (at_pair(at) | at_pair(at + 1) | at_pair(at + 2) | at_pair(at + 3)) == 0) {
    at += 4;
  }
  for (; at + 1 < size; ++at) {
    if (at_pair(at) != 0) return at;
  }
  return at < size && first[bytes[at]] != 0 ? at : size;
}

Sieve::Groups Sieve::groups_at(std::string_view text) const {
  const Groups groups = first_[static_cast<unsigned char>(text[0])];
  return text.size() == 1 ? groups : groups & second_[static_cast<unsigned char>(text[1])];
}

}  // namespace tipstaff::content
