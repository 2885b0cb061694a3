#include "kernel/text/printable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernel/text/utf8.hpp"

namespace tipstaff::text {
namespace {

struct CodeRange {
  char32_t first;
  char32_t last;
};

// Controls, separators, characters that reorder text, and those that are drawn as nothing.
constexpr auto unseen_codes = std::to_array<CodeRange>({
    {0x0000, 0x001F}, {0x007F, 0x00A0}, {0x00AD, 0x00AD},   {0x034F, 0x034F},   {0x061C, 0x061C},
    {0x115F, 0x1160}, {0x17B4, 0x17B5}, {0x180B, 0x180F},   {0x2000, 0x200F},   {0x2028, 0x202F},
    {0x205F, 0x206F}, {0x2800, 0x2800}, {0x3164, 0x3164},   {0xFE00, 0xFE0F},   {0xFEFF, 0xFEFF},
    {0xFFA0, 0xFFA0}, {0xFFF0, 0xFFFB}, {0x1BCA0, 0x1BCA3}, {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF},
});

bool is_unseen(char32_t code) {
  if (code >= ' ' && code <= '~') return false;
  return std::ranges::any_of(
      unseen_codes, [code](CodeRange range) { return code >= range.first && code <= range.last; });
}

std::string visible_escape(char32_t code) {
  const auto number = static_cast<std::uint32_t>(code);
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  if (code < 0x80) return fmt::format("\\x{:02x}", number);
  return fmt::format("\\u{{{:04x}}}", number);
}

/// Takes one character, or one stray byte, off `text`.
std::string take_visible(std::string_view& text) {
  const auto character = first_character(text);
  const std::string_view bytes = text.substr(0, character ? character->size : 1);
  text.remove_prefix(bytes.size());

  if (!character) return fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
  return is_unseen(character->code) ? visible_escape(character->code) : std::string{bytes};
}

}  // namespace

std::string printable(std::string_view text, std::size_t limit) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t left = text.size();
    const std::string piece = take_visible(text);
    if (piece.size() > limit - shown.size()) {
      return fmt::format("{}... ({} more {})", shown, left, left == 1 ? "byte" : "bytes");
    }
    shown += piece;
  }
  return shown;
}

std::string quote(std::string_view text) {
  return fmt::format("\"{}\"", printable(text, 120));
}

}  // namespace tipstaff::text
