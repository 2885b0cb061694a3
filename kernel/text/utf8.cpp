#include "kernel/text/utf8.hpp"

#include <array>
#include <bit>

namespace tipstaff::text {

std::optional<Character> first_character(std::string_view text) {
  if (text.empty()) return std::nullopt;

  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return Character{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;

  char32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80U) return std::nullopt;
    code = (code << 6U) | (byte & 0x3FU);
  }

  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < smallest.at(size) || code > 0x10FFFF || surrogate) return std::nullopt;
  return Character{code, size};
}

bool is_utf8(std::string_view text) {
  while (const auto character = first_character(text)) {
    text.remove_prefix(character->size);
  }
  return text.empty();
}

}  // namespace tipstaff::text
