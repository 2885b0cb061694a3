// Snapshots of a large state, which are written and read a part at a time, so that neither needs a
// second copy of the state. Every failure is a Fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "adapters/store/reader.hpp"
#include "adapters/store/seal.hpp"
#include "kernel/machine/world.hpp"
#include "schemas/snapshot.values.hpp"

namespace tipstaff::store {

using ActorVisitor = std::function<void(snapshot::Actor)>;

/// Whether it has so many questions that a second copy is worth avoiding.
bool is_large(const World& world);

/// In the order of their streams.
void each_actor(const World& world, const ActorVisitor& visit);

/// Takes the snapshot's actors, which are in its parts if it has none. False, perhaps after some,
/// when a part is missing or was not signed for this place.
bool take_actors(const Reader& log, snapshot::Snapshot& snapshot, const ActorVisitor& visit);

void restore_actor(World& world, snapshot::Actor actor);

/// The newest row up to `seq` that holds a snapshot, rather than a part of one.
std::optional<std::uint64_t> snapshot_row(const Reader& log, std::uint64_t seq);

/// Stores the parts of a snapshot, in the rows that follow its own.
class PartWriter {
 public:
  /// `head` is the snapshot without its actors.
  PartWriter(Database& database, const SealingKey& key, const snapshot::Snapshot& head);

  void add(snapshot::Actor actor);
  void finish();

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_large() const;

 private:
  void store_part();

  Database& database_;
  const SealingKey& key_;
  Digest head_;
  std::uint64_t row_;
  snapshot::Snapshot part_;
  std::size_t weight_ = 0;
  std::size_t questions_ = 0;
  std::size_t bytes_ = 0;
};

/// Which records have changed which actor since a snapshot. An actor's stream replays by itself, so
/// that is enough to make the next snapshot from the last.
class Changes {
 public:
  void note(const Record& record);
  void clear() { changes_ = {}; }

  /// Whether they take so much memory that a snapshot is due.
  [[nodiscard]] bool are_many() const;

  /// Visits the actors of `base` as the changes leave them. False as for `take_actors`, and when
  /// one of the records is no longer in the log.
  bool carry_forward(const Reader& log, snapshot::Snapshot base, const ActorVisitor& visit);

 private:
  struct Change {
    Stream stream;
    std::uint64_t seq = 0;
  };

  /// Applies the first stream's changes to `world`, which holds no other stream.
  bool replay_first(const Reader& log, World world, const ActorVisitor& visit);

  std::deque<Change> changes_;
};

}  // namespace tipstaff::store
