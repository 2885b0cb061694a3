#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>

namespace tipstaff::simulation {

/// The one source of chance. It uses only the engine, whose sequence the standard fixes, so a seed
/// means the same everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_{seed} {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  /// Null when there is nothing to pick.
  template <class Range>
  auto* pick(Range& range) {
    const std::size_t size = std::size(range);
    return size == 0 ? nullptr
                     : &*std::next(std::begin(range), static_cast<std::ptrdiff_t>(below(size)));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tipstaff::simulation
