#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tipstaff::text {

struct Character {
  char32_t code = 0;
  /// How many bytes spell it.
  std::size_t size = 0;
};

/// Empty unless `text` starts with well-formed UTF-8: no overlong form and no surrogate.
std::optional<Character> first_character(std::string_view text);

bool is_utf8(std::string_view text);

}  // namespace tipstaff::text
