#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "adapters/store/cutter.hpp"
#include "adapters/store/retention.hpp"

namespace tipstaff::store {

/// Decides when records leave the log, and moves them on a thread of its own. A failure deletes
/// nothing, and is tried again later.
class Archiver {
 public:
  using Done = std::function<void(Result<std::uint64_t>)>;

  /// `retention.archive` must be set. The log, the kept content and the key must outlive it.
  Archiver(Reader& log, Kept& kept, const SealingKey& key, Retention retention, Recorder recorder);

  /// Breaks off what is under way, which the next one finishes.
  ~Archiver();

  /// The log has grown. Any thread may call this.
  void notice_growth();

  /// `done` hears how many records were archived, on the archiver's thread.
  void request(Duration older_than, Done done);

  /// Why the latest attempt failed. Any thread may call this.
  [[nodiscard]] std::optional<std::string> trouble() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Request {
    Instant before;
    Done done;
  };

  void run();
  Result<std::uint64_t> attempt(const std::function<std::uint64_t()>& choose);
  Result<void> archive_up_to(const std::function<std::uint64_t()>& choose);
  void keep_in_bounds();
  void look();
  [[nodiscard]] std::uint64_t due_by_age();
  [[nodiscard]] std::uint64_t due_by_size();
  [[nodiscard]] bool is_worth_a_cut(std::uint64_t last) const;

  Reader& log_;
  Retention retention_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> grown_ = false;

  // The thread's.
  Cutter cutter_;
  bool resumed_ = false;
  Result<void> bounded_;
  /// Growth is not looked at before the first, and the log is looked at anyway at the second.
  Clock::time_point rest_until_;
  Clock::time_point next_look_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> requests_;
  std::optional<std::string> trouble_;
  std::thread thread_;
};

}  // namespace tipstaff::store
