// Text as a model reads it, whatever was done to hide it from a pattern or a person.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/scan/match.hpp"

namespace tipstaff::scan {

struct Folded {
  /// ASCII in lower case where it can be, with single spaces, and without escapes, emphasis or
  /// invisible characters. Each "\n" is one of the original's; an escaped one becomes "\r".
  std::string text;
  /// Invisible characters that no language or emoji needs.
  std::vector<Match> hidden;
};

Folded fold(std::string_view original);

/// What the base64 in the text spells, where that is readable. Each piece keeps its line.
std::string unpack_base64(std::string_view text);

}  // namespace tipstaff::scan
