// What somebody probably meant to type.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace tipstaff::text {

struct Nearest {
  std::string_view word;
  /// How many characters must be added, dropped, changed or swapped, ignoring letter case.
  std::size_t edits = 0;
};

/// The first of the closest. `known` must not be empty.
Nearest nearest(std::string_view typed, std::span<const std::string_view> known);

}  // namespace tipstaff::text
