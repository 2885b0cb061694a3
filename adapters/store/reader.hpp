// Reading a log: offline, on a copy, or beside the daemon. Every failure is a Fault.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/store/database.hpp"
#include "adapters/store/fault.hpp"
#include "kernel/merkle/checkpoint.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::store {

/// A row of the records table.
struct Entry {
  std::uint64_t seq = 0;
  /// The leaf hash as stored, which nobody has checked.
  Digest leaf;
  std::string_view bytes;
};

/// Good until the cursor moves.
Entry entry_at(const Cursor& cursor);

/// Refuses a folder that holds no log, or one in a newer format.
void check_format(const Folder& folder);

/// A log as it was when it was opened. Any thread may use it.
struct Reader {
  Folder folder;
  merkle::PublicKey key;
  /// The checkpoint file, or nothing when it is missing. The database is at least as new.
  std::optional<std::string> checkpoint;
  Database database;

  /// Changes nothing in the folder.
  static Reader open(const std::filesystem::path& root);

  /// The last record's sequence number. Zero for an empty log.
  [[nodiscard]] std::uint64_t last_seq() const;

  [[nodiscard]] Record record(std::uint64_t seq) const;

  /// Shows `visit` the records from `first` to `last` or to the end, until it returns false.
  void each(std::uint64_t first, std::uint64_t last,
            const std::function<bool(Record&&)>& visit) const;

  /// From the stored hashes. For proofs, whose verifier will find out if those are wrong.
  [[nodiscard]] merkle::Subtrees subtrees() const;
};

}  // namespace tipstaff::store
