// Signed snapshots, by which the state at any record costs as much in a long log as in a short one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/store/reader.hpp"
#include "adapters/store/seal.hpp"
#include "kernel/machine/history.hpp"
#include "schemas/snapshot.values.hpp"

namespace tipstaff::store {

/// A log up to some record: the state that it makes, and its tree.
struct Position {
  History history;
  Tally tally;
  /// Set when the world has been let go, to save memory. It is as the snapshot after this record
  /// has it, with the changes since.
  std::optional<std::uint64_t> shed_at;
};

snapshot::Tree tree_of(const Tally& tally);
snapshot::Snapshot snapshot_of(const History& history, snapshot::Tree tree);

/// Empty when its tree does not fit its number.
std::optional<Position> position_of(snapshot::Snapshot snapshot);

std::string packed_form(const snapshot::Snapshot& snapshot);

/// The same, behind a signature.
std::string stored_form(const SealingKey& key, const snapshot::Snapshot& snapshot);

/// Fails unless the key signed it. Empty when it was made under other rules or a newer schema.
Result<std::optional<snapshot::Snapshot>> open_snapshot(const merkle::PublicKey& key,
                                                        std::string_view stored);

/// Empty when that row holds none that can be used. It has no actors if they are in parts.
std::optional<snapshot::Snapshot> snapshot_at(const Reader& log, std::uint64_t seq);

/// From the newest usable snapshot up to `seq`. Where the log begins, when there is none.
Position position_before(const Reader& log, std::uint64_t seq);

/// The state after record `seq`, or after the last one if the log is shorter.
History history_at(const Reader& log, std::uint64_t seq);

}  // namespace tipstaff::store
