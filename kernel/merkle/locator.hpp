// A root says that some leaf has changed. Two sums over the leaves say which, if it is only one.
#pragma once

#include <cstdint>
#include <optional>

#include "schemas/scalars.hpp"

namespace tipstaff::merkle {

/// Sums, modulo 2^64, over the first eight bytes of each leaf hash. They are a hint for whoever
/// investigates, and prove nothing.
struct Locator {
  std::uint64_t plain = 0;
  /// With each term multiplied by the position of its leaf.
  std::uint64_t weighted = 0;

  void add(std::uint64_t position, const Digest& leaf) {
    std::uint64_t term = 0;
    for (std::size_t at = 0; at < sizeof term; ++at) {
      term = (term << 8U) | leaf.bytes[at];
    }
    plain += term;
    weighted += position * term;
  }

  bool operator==(const Locator&) const = default;
};

/// The position, from `first` to `last`, of the one leaf whose change explains the difference.
/// Changing a leaf by d moves one sum by d, and the other by d times the position.
inline std::optional<std::uint64_t> locate(const Locator& expected, const Locator& found,
                                           std::uint64_t first, std::uint64_t last) {
  const std::uint64_t change = found.plain - expected.plain;
  for (std::uint64_t position = first; change != 0 && position <= last; ++position) {
    if (position * change == found.weighted - expected.weighted) return position;
  }
  return std::nullopt;
}

}  // namespace tipstaff::merkle
