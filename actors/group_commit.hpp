#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "actors/audience.hpp"
#include "actors/ports/log.hpp"

namespace tipstaff::actors {

/// The journal's bookkeeping, without actors: it numbers records, writes them in groups, and
/// releases their effects in order, each once it is as durable as it must be.
///
/// An effect also waits for the sync that any earlier record needs, since it may rest on that one.
class GroupCommit {
 public:
  GroupCommit(Log& log, Audience& audience, bool strict)
      : log_{log}, audience_{audience}, strict_{strict} {}

  /// Continues after a log that ends at `seq`.
  void resume(std::uint64_t seq);

  /// Gives the record its place. The reference is good until the next call.
  const Record& add(Record&& record, ReplyHandler done);

  /// The record that was added last waits for a sync, whatever it holds.
  void hold_back() { waiters_.back().sync_needed = sync_needed_ = ordered_; }

  /// `done` is called once everything added so far has been released.
  void add_barrier(ReplyHandler done);

  /// Writes what has been added, and releases what needs no sync.
  Result<void> write();

  /// Call it when a sync that began at `written()` == `seq` has succeeded.
  void synced(std::uint64_t seq);

  /// Answers everything that has not been released with `refusal`, and forgets it.
  void abandon(const Refusal& refusal);

  [[nodiscard]] bool has_unsynced() const { return synced_ < written_; }
  [[nodiscard]] bool awaits_sync() const {
    return !waiters_.empty() && waiters_.front().sync_needed > synced_ && has_unsynced();
  }
  [[nodiscard]] std::uint64_t written() const { return written_; }

 private:
  struct Waiter {
    std::uint64_t seq;
    std::uint64_t sync_needed;
    bool is_barrier;
    ReplyHandler done;
  };

  void release();
  void forget_released();

  Log& log_;
  Audience& audience_;
  bool strict_;
  /// The latest records, up to `ordered_`. They stay where they are, because they are large.
  std::vector<Record> records_;
  /// How many of those have been released.
  std::size_t released_ = 0;
  std::deque<Waiter> waiters_;
  std::uint64_t ordered_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t synced_ = 0;
  std::uint64_t sync_needed_ = 0;
};

}  // namespace tipstaff::actors
