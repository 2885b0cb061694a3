#include "kernel/text/spelling.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "kernel/text/ascii.hpp"

namespace tipstaff::text {
namespace {

/// The optimal string alignment distance.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;

  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});

      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Nearest nearest(std::string_view typed, std::span<const std::string_view> known) {
  const std::string folded = lower_case(typed.substr(0, 64));

  Nearest best{.edits = std::numeric_limits<std::size_t>::max()};
  for (const std::string_view word : known) {
    const std::size_t edits = edits_between(folded, lower_case(word));
    if (edits < best.edits) best = {word, edits};
  }
  return best;
}

}  // namespace tipstaff::text
