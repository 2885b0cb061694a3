#include "adapters/store/database.hpp"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/env.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

#include <map>

#include "adapters/store/fault.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::store {
namespace {

void require_ok(const rocksdb::Status& status, std::string_view doing) {
  if (status.ok()) return;
  const bool damaged = status.IsCorruption() || status.IsPathNotFound() || status.IsNotFound();
  throw Fault{damaged ? Fault::Kind::damaged : Fault::Kind::unavailable,
              fmt::format("cannot {} the log: {}", doing, status.ToString())};
}

std::string key_of(Table table, std::uint64_t row) {
  std::string key(1, static_cast<char>(table));
  append_number(key, row);
  return key;
}

/// RocksDB would otherwise keep a diary in the folder, even when it only reads.
class Silence final : public rocksdb::Logger {
 public:
  using rocksdb::Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

/// The table of a row's key, and nothing for any other key.
///
/// RocksDB 7 keeps erased ranges in a list of their own but gives both lists one insert hint, which
/// corrupts them. So a range begins at `just_before` a row, and is out of this domain.
class TableOfRow final : public rocksdb::SliceTransform {
 public:
  [[nodiscard]] const char* Name() const override { return "tipstaff.TableOfRow"; }

  [[nodiscard]] rocksdb::Slice Transform(const rocksdb::Slice& key) const override {
    return {key.data(), 1};
  }

  [[nodiscard]] bool InDomain(const rocksdb::Slice& key) const override {
    return key.size() == 1 + sizeof(std::uint64_t);
  }
};

std::string just_before(Table table, std::uint64_t row) {
  return row == 0 ? std::string(1, static_cast<char>(table)) : key_of(table, row - 1) + '\0';
}

rocksdb::Options shared_options() {
  rocksdb::BlockBasedTableOptions tables;
  tables.block_size = 16 * kibibyte;
  tables.block_cache = rocksdb::NewLRUCache(2 * mebibyte, 0);

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.info_log = std::make_shared<Silence>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.max_file_opening_threads = 1;
  options.skip_stats_update_on_db_open = true;

  // Each table grows at its end, so an insert starts from where that table's last one was.
  options.memtable_insert_with_hint_prefix_extractor = std::make_shared<TableOfRow>();
  options.allow_concurrent_memtable_write = false;
  return options;
}

rocksdb::Options writing_options() {
  rocksdb::Options options = shared_options();
  // By default each table file names this host, and a log is made to be handed on.
  options.db_host_id.clear();
  options.create_if_missing = true;
  options.compression = rocksdb::kLZ4Compression;
  options.max_open_files = 128;
  options.allow_fallocate = false;

  // Small buffers bound both the memory and what a restart after a crash has to read again.
  options.write_buffer_size = 4 * mebibyte;
  options.max_write_buffer_number = 4;
  options.max_bytes_for_level_base = 16 * mebibyte;
  options.target_file_size_base = 32 * mebibyte;

  // Only `recover` ends an outage, after it has found out what reached the disk.
  options.max_bgerror_resume_count = 0;
  return options;
}

/// Changes whenever a writer adds or retires one of the database's files.
std::map<std::filesystem::path, std::uintmax_t> manifests_in(const std::filesystem::path& path) {
  std::map<std::filesystem::path, std::uintmax_t> sizes;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator{path, gone}) {
    if (entry.path().filename().string().starts_with("MANIFEST-")) {
      sizes[entry.path()] = entry.file_size(gone);
    }
  }
  return sizes;
}

rocksdb::Status open_read_only(const std::filesystem::path& path, rocksdb::WALRecoveryMode mode,
                               std::unique_ptr<rocksdb::DB>& opened) {
  rocksdb::Options options = shared_options();
  options.wal_recovery_mode = mode;
  // With every file held open, a writer's compactions cannot take one away.
  options.max_open_files = -1;

  // RocksDB reads the manifest and then the files. A flush between the two would hide records.
  constexpr int attempts = 100;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const auto before = manifests_in(path);
    rocksdb::DB* database = nullptr;
    rocksdb::Status status = rocksdb::DB::OpenForReadOnly(options, path.string(), &database);
    opened.reset(database);
    if (manifests_in(path) == before) return status;
  }
  return rocksdb::Status::Busy("its files keep changing");
}

rocksdb::ReadOptions scan_options() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

}  // namespace

Batch::Batch() : changes_{std::make_unique<rocksdb::WriteBatch>()} {}

Batch::~Batch() = default;

void Batch::put(Table table, std::uint64_t row, std::string_view value) {
  require_ok(changes_->Put(key_of(table, row), value), "write to");
}

void Batch::erase(Table table, std::uint64_t row) {
  require_ok(changes_->Delete(key_of(table, row)), "write to");
}

void Batch::erase_range(Table table, std::uint64_t begin, std::uint64_t end) {
  if (begin >= end) return;
  require_ok(changes_->DeleteRange(just_before(table, begin), key_of(table, end)), "write to");
}

void Batch::clear() {
  // Clearing keeps the buffer, which is right unless one large record has inflated it.
  if (changes_->GetDataSize() > mebibyte) changes_ = std::make_unique<rocksdb::WriteBatch>();
  changes_->Clear();
}

Cursor::Cursor(Table table, rocksdb::Iterator* iterator) : table_{table}, iterator_{iterator} {}

Cursor::Cursor(Cursor&&) noexcept = default;

Cursor::~Cursor() = default;

bool Cursor::valid() const {
  if (!iterator_->Valid()) {
    require_ok(iterator_->status(), "read");
    return false;
  }
  const rocksdb::Slice key = iterator_->key();
  if (key.size() != 1 + sizeof(std::uint64_t)) {
    throw Fault{Fault::Kind::damaged, "the log's database has a key that Tipstaff did not write"};
  }
  return key[0] == static_cast<char>(table_);
}

void Cursor::next() {
  iterator_->Next();
}

void Cursor::previous() {
  iterator_->Prev();
}

std::uint64_t Cursor::row() const {
  return number_in(iterator_->key().ToStringView().substr(1));
}

std::string_view Cursor::value() const {
  return iterator_->value().ToStringView();
}

Database::Database(rocksdb::DB* opened) : rocks_{opened} {}

Database Database::open_to_write(const std::filesystem::path& path) {
  rocksdb::DB* opened = nullptr;
  require_ok(rocksdb::DB::Open(writing_options(), path.string(), &opened), "open");
  return Database{opened};
}

Database Database::open_to_read(const std::filesystem::path& path) {
  std::unique_ptr<rocksdb::DB> opened;
  require_ok(open_read_only(path, rocksdb::WALRecoveryMode::kPointInTimeRecovery, opened), "open");
  return Database{opened.release()};
}

bool Database::has_garbled_tail(const std::filesystem::path& path) {
  std::unique_ptr<rocksdb::DB> opened;
  return open_read_only(path, rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords, opened)
      .IsCorruption();
}

std::optional<std::string> Database::get(Table table, std::uint64_t row) const {
  std::string value;
  const rocksdb::Status status = rocks_->Get({}, key_of(table, row), &value);
  if (status.IsNotFound()) return std::nullopt;
  require_ok(status, "read");
  return value;
}

Cursor Database::from(Table table, std::uint64_t row) const {
  Cursor cursor{table, rocks_->NewIterator(scan_options())};
  cursor.iterator_->Seek(key_of(table, row));
  return cursor;
}

Cursor Database::up_to(Table table, std::uint64_t row) const {
  Cursor cursor{table, rocks_->NewIterator(scan_options())};
  cursor.iterator_->SeekForPrev(key_of(table, row));
  return cursor;
}

void Database::write(const Batch& batch) {
  require_ok(rocks_->Write({}, batch.changes_.get()), "write to");
}

void Database::put(Table table, std::uint64_t row, std::string_view value) {
  require_ok(rocks_->Put({}, key_of(table, row), value), "write to");
}

void Database::sync() {
  require_ok(rocks_->SyncWAL(), "sync");
}

void Database::flush() {
  require_ok(rocks_->Flush({}), "flush");
}

std::uint64_t Database::size_below(Table table, std::uint64_t end) const {
  const std::string from = key_of(table, 0);
  const std::string to = key_of(table, end);
  const rocksdb::Range range{from, to};
  std::uint64_t size = 0;
  require_ok(rocks_->GetApproximateSizes(&range, 1, &size), "measure");
  return size;
}

void Database::drop_files_below(Table table, std::uint64_t end) {
  const std::string from = key_of(table, 0);
  const std::string to = key_of(table, end);
  const rocksdb::Slice begin{from};
  const rocksdb::Slice limit{to};
  require_ok(rocksdb::DeleteFilesInRange(rocks_.get(), rocks_->DefaultColumnFamily(), &begin,
                                         &limit, false),
             "compact");
}

void Database::compact(Place first, Place last, std::atomic<bool>& cancelled) {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.canceled = &cancelled;

  const std::string from = key_of(first.first, first.second);
  const std::string to = key_of(last.first, last.second);
  const rocksdb::Slice begin{from};
  const rocksdb::Slice end{to};
  require_ok(rocks_->CompactRange(options, &begin, &end), "compact");
}

}  // namespace tipstaff::store
