#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "schemas/scalars.hpp"

namespace tipstaff::actors {

/// How far the disk is behind the journal, and what follows from that: first everything waits for
/// it, and then it counts as failed.
class DiskLag {
 public:
  /// How often `tick` is due while a sync is under way.
  static constexpr Duration tick_interval = std::chrono::seconds{1};

  void wrote(Instant now) {
    if (!uncovered_) uncovered_ = now;
  }

  void sync_began() {
    covered_ = std::exchange(uncovered_, {});
    ticks_ = queued_ = 0;
  }

  void sync_ended() {
    covered_.reset();
    ticks_ = queued_ = 0;
  }

  /// How long the next sync may wait for more records, when nobody waits for it.
  [[nodiscard]] Duration sync_due_in(Instant now) const {
    return std::max(uncovered_.value_or(now) + longest_unsynced / 2 - now, Duration{});
  }

  /// Whether a record made now must wait for a sync, so that a power cut cannot take more.
  [[nodiscard]] bool is_behind(Instant now) const {
    const std::optional<Instant>& oldest = covered_ ? covered_ : uncovered_;
    return oldest && now - *oldest > longest_unsynced;
  }

  /// Ticks are counted, not timed, so that a clock that jumps cannot fail the disk.
  void tick() { ++ticks_; }

  /// The first tick may come at any moment of a sync, so it takes two to know of a stall.
  [[nodiscard]] bool is_stalled() const { return ticks_ > 1; }

  /// Somebody outside has given the actors more to wait with.
  void queued() { ++queued_; }

  /// Why the disk counts as failed, once it does.
  [[nodiscard]] std::optional<std::string> failure() const {
    if (ticks_ > most_ticks) {
      return fmt::format("the disk has not finished a sync in {} seconds", most_ticks);
    }
    if (queued_ <= most_queued) return std::nullopt;
    return fmt::format("more than {} inputs are waiting for the disk to finish a sync",
                       most_queued);
  }

 private:
  static constexpr Duration longest_unsynced{100};
  static constexpr std::size_t most_ticks = 10;
  static constexpr std::size_t most_queued = 32768;

  /// The oldest write that the sync under way covers, and the oldest that it does not.
  std::optional<Instant> covered_;
  std::optional<Instant> uncovered_;
  std::size_t ticks_ = 0;
  std::size_t queued_ = 0;
};

}  // namespace tipstaff::actors
