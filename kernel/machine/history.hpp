// What a log amounts to.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "kernel/machine/world.hpp"

namespace tipstaff {

struct History {
  World world;
  /// Of the last record. Zero for an empty log.
  std::uint64_t seq = 0;
  Instant time;
  /// Messages that have no record at their receiver yet, by their cause's seq and slot.
  std::map<std::pair<std::uint64_t, std::uint32_t>, Message> undelivered;
};

/// Takes in the next record. It applies the events and decides nothing.
void absorb(History& history, const Record& record);

}  // namespace tipstaff
