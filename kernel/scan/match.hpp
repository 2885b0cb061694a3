#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tipstaff::scan {

constexpr std::size_t most_matches = 32;

/// Where a rule matched. It holds none of the text, which may be a secret.
struct Match {
  /// Such as "override-instructions". This and the reason live as long as the program.
  std::string_view rule;
  /// For a person, such as "tells the model to drop its instructions".
  std::string_view reason;
  /// From 1.
  std::uint32_t line = 0;
  /// It stands in quotes or backticks, as it does in a text that only talks about such phrases.
  bool quoted = false;
};

}  // namespace tipstaff::scan
