// Times a log's syncs.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "actors/ports/log.hpp"
#include "adapters/metrics/exposition.hpp"

namespace tipstaff::metrics {

/// Any thread may use it.
class SyncTimes {
 public:
  void appended();
  void sync_began();
  void sync_ended(bool succeeded);
  /// Recovery has synced whatever was there.
  void recovered();

  [[nodiscard]] Histogram durations() const;

  /// For how many seconds the oldest record that is not yet synced has been in the log.
  [[nodiscard]] double lag() const;

 private:
  using Clock = std::chrono::steady_clock;

  mutable std::mutex mutex_;
  Histogram durations_;
  Clock::time_point began_;
  /// When the first record was appended that no sync covers, and the first of the sync under way.
  std::optional<Clock::time_point> waiting_since_;
  std::optional<Clock::time_point> syncing_since_;
};

/// The same log, which also tells `times`. That must outlive it.
std::unique_ptr<actors::Log> timed(std::unique_ptr<actors::Log> log, SyncTimes& times);

}  // namespace tipstaff::metrics
