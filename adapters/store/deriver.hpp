#pragma once

#include <atomic>
#include <cstdint>

#include "adapters/store/snapshot.hpp"
#include "adapters/store/snapshot_parts.hpp"
#include "adapters/store/worker.hpp"

namespace tipstaff::store {

/// Makes the index and the snapshots on a thread of its own, so that no append or sync waits for
/// them. They can be made again, so a failure only leaves them behind until the next recovery.
class Deriver {
 public:
  /// The records after `start` must have been audited, or be the caller's own. The log and the key
  /// must outlive it.
  Deriver(Reader& log, const SealingKey& key, Position start);

  /// Finishes a short backlog, and leaves a long one to the next start.
  ~Deriver();

  /// The records up to `seq` are on the disk. One thread at a time may call this.
  void catch_up(std::uint64_t seq);

 private:
  void run();
  void derive_span();

  /// Gives the bytes that it stored.
  std::size_t take_snapshot();
  std::optional<std::size_t> take_snapshot_in_parts();

  Reader& log_;
  const SealingKey& key_;
  std::atomic<std::uint64_t> spans_due_ = 0;
  std::atomic<bool> stopping_ = false;

  // The worker's.
  Position position_;
  /// Those since `position_.shed_at`.
  Changes changes_;
  std::size_t bytes_until_snapshot_ = 0;
  bool failed_ = false;

  Worker worker_;
};

}  // namespace tipstaff::store
