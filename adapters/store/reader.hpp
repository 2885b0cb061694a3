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
#include "adapters/store/seal.hpp"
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

/// Where the log's bundles go. They may have been moved since.
std::filesystem::path archive_of(const Folder& folder);

/// Where the archive ends and the log begins, as stored. `newest_cut` checks it.
struct Boundary {
  /// The last record that was archived. Zero while none is.
  std::uint64_t last = 0;
  /// The full-state record for the state after it.
  std::uint64_t record = 0;
};

/// With the peaks of the tree up to there, which stand for the leaves that are gone.
void put_boundary(Batch& batch, Boundary boundary, const merkle::Frontier& tree);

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

  [[nodiscard]] Boundary boundary() const;
  [[nodiscard]] std::uint64_t archived() const { return boundary().last; }

  /// "records 1 to 7 are archived in FOLDER".
  [[nodiscard]] std::string where_archived() const;

  /// The last record at or before that time. It is `archived()` when the log holds none.
  [[nodiscard]] std::uint64_t last_at(Instant time) const;

  /// Here and below, an archived record is a Fault that says where it went.
  [[nodiscard]] Record record(std::uint64_t seq) const;

  /// Shows `visit` the records from `first` to `last` or to the end, until it returns false.
  void each(std::uint64_t first, std::uint64_t last,
            const std::function<bool(Record&&)>& visit) const;

  /// From the stored hashes. For proofs, whose verifier will find out if those are wrong.
  [[nodiscard]] merkle::Subtrees subtrees() const;
};

Seal newest_seal(const Reader& log);

/// For whoever asks for an archived record. It says how to read one.
Fault archived_fault(const Reader& log);

}  // namespace tipstaff::store
