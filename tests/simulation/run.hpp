#pragma once

#include <cstdint>
#include <optional>

#include "tests/simulation/checker.hpp"

namespace tipstaff::simulation {

/// One history of about a thousand steps, all of it chosen by the seed.
std::optional<Violation> simulate(std::uint64_t seed, Fault fault, Tally& tally);

}  // namespace tipstaff::simulation
