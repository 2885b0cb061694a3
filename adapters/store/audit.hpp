// Holds a log's bytes against its hashes and its signed checkpoints. It does not decode them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "adapters/store/reader.hpp"
#include "adapters/store/seal.hpp"

namespace tipstaff::store {

struct Damage {
  enum class Kind : std::uint8_t { tampered, truncated };

  Kind kind = Kind::tampered;
  /// The records that it concerns, or among which it lies. Zero when it concerns none.
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::string message;
};

/// A tree that the log's key has signed for, and that the records must therefore make.
struct Anchor {
  merkle::Head head;
  std::optional<merkle::Locator> locator;
  /// For messages: "the checkpoint file".
  std::string source;
};

struct Audit {
  /// Of the records that were read.
  Tally tally;
  /// The last record under a checkpoint that held.
  std::uint64_t sealed = 0;
  std::uint64_t checkpoints = 0;
  /// The first that was found. The audit stops there.
  std::optional<Damage> damage;
};

/// Reads on from `start`, which is taken on trust, and holds the records to the log's own
/// checkpoints and to the `outside` ones. `visit` sees each record that matches its stored hash,
/// with the tally that includes it, and before any checkpoint has vouched for it.
Audit audit(const Reader& log, Tally start, std::vector<Anchor> outside,
            const std::function<void(const Entry&, const Tally&)>& visit);

/// "record 7" or "records 7 to 9".
std::string name_records(std::uint64_t first, std::uint64_t last);

}  // namespace tipstaff::store
