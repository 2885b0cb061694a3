// RocksDB as the log uses it: tables of numbered rows. Every failure is a Fault.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "adapters/store/layout.hpp"

namespace rocksdb {
class DB;
class Iterator;
class WriteBatch;
}  // namespace rocksdb

namespace tipstaff::store {

/// Changes that are written together or not at all.
class Batch {
 public:
  Batch();
  ~Batch();

  void put(Table table, std::uint64_t row, std::string_view value);
  void erase(Table table, std::uint64_t row);
  /// From `begin`, and short of `end`.
  void erase_range(Table table, std::uint64_t begin, std::uint64_t end);
  void clear();

 private:
  friend class Database;

  std::unique_ptr<rocksdb::WriteBatch> changes_;
};

/// A place in one table. It must not outlive its database.
class Cursor {
 public:
  Cursor(Cursor&&) noexcept;
  ~Cursor();

  /// False past either end of the table.
  [[nodiscard]] bool valid() const;
  void next();
  void previous();

  [[nodiscard]] std::uint64_t row() const;
  /// Good until the cursor moves.
  [[nodiscard]] std::string_view value() const;

 private:
  friend class Database;
  Cursor(Table table, rocksdb::Iterator* iterator);

  Table table_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

/// Any thread may use it.
class Database {
 public:
  /// Makes the database if there is none.
  static Database open_to_write(const std::filesystem::path& path);

  /// The database as it is now, even while another process writes to it. No file is changed.
  static Database open_to_read(const std::filesystem::path& path);

  /// Whether its write-ahead log is garbled. Opening passes over that and all that follows it,
  /// because a power cut can leave the same.
  static bool has_garbled_tail(const std::filesystem::path& path);

  [[nodiscard]] std::optional<std::string> get(Table table, std::uint64_t row) const;

  /// At the first row from `row` on.
  [[nodiscard]] Cursor from(Table table, std::uint64_t row = 0) const;

  /// At the last row up to `row`.
  [[nodiscard]] Cursor up_to(Table table, std::uint64_t row = UINT64_MAX) const;

  /// Hands the batch to the operating system, without waiting for the disk.
  void write(const Batch& batch);
  void put(Table table, std::uint64_t row, std::string_view value);

  /// Waits until the disk has all that was written. Writes go on meanwhile.
  void sync();

  /// Moves the write-ahead log into tables, so that the next opening has none to read.
  void flush();

  /// Roughly the room that the rows before `end` take on the disk, even if they are erased.
  [[nodiscard]] std::uint64_t size_below(Table table, std::uint64_t end) const;

  /// Removes the files that hold nothing but rows before `end`, which must have been erased.
  void drop_files_below(Table table, std::uint64_t end);

  /// Rewrites the files between two places without their erased rows. `cancelled` breaks it off.
  using Place = std::pair<Table, std::uint64_t>;
  void compact(Place first, Place last, std::atomic<bool>& cancelled);

 private:
  explicit Database(rocksdb::DB* opened);

  std::shared_ptr<rocksdb::DB> rocks_;
};

}  // namespace tipstaff::store
