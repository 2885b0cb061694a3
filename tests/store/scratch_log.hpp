// A real log in a folder that is thrown away, and the means to damage it.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <string>

#include "adapters/os/files.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/log.hpp"
#include "adapters/store/reader.hpp"
#include "adapters/store/seal.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::test {

class ScratchLog {
 public:
  ScratchLog() {
    std::string root = std::filesystem::temp_directory_path() / "tipstaff-log-XXXXXX";
    if (::mkdtemp(root.data()) == nullptr) throw std::runtime_error("cannot make " + root);
    home.root = root;
    folder.root = home.log();
  }

  ScratchLog(const ScratchLog&) = delete;
  ScratchLog& operator=(const ScratchLog&) = delete;

  ~ScratchLog() {
    close();
    std::error_code ignored;
    std::filesystem::remove_all(home.root, ignored);
  }

  Result<History> try_open() {
    close();
    auto opened = store::open_log(home, retention, recorder);
    if (!opened) return failure(opened.error());
    log = std::move(*opened);
    return log->recover();
  }

  History open() { return store::must(try_open()); }
  void close() { log.reset(); }
  void append(const Record& record) const { store::must(log->append({&record, 1})); }

  [[nodiscard]] Result<void> try_sync() const {
    const auto synced = std::make_shared<std::promise<Result<void>>>();
    auto result = synced->get_future();
    log->sync([synced](Result<void> outcome) { synced->set_value(std::move(outcome)); });
    return result.get();
  }

  void sync() const { store::must(try_sync()); }

  /// Takes over another home's files as they are now, which is what killing its daemon would leave.
  void copy_from(const ScratchLog& other) const {
    std::filesystem::copy(other.home.root, home.root, std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] store::Reader reader() const { return store::Reader::open(folder.root); }

  [[nodiscard]] std::string checkpoint() const {
    return store::must(os::read_file(folder.checkpoint()));
  }

  /// Every file of the log, with the digest of its content.
  [[nodiscard]] std::map<std::string, std::string> fingerprint() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{folder.root}) {
      if (!entry.is_regular_file()) continue;
      files[entry.path()] = hex(sha256(store::must(os::read_file(entry.path()))));
    }
    return files;
  }

  /// The largest file of the database with this ending.
  [[nodiscard]] std::filesystem::path database_file(std::string_view ending) const {
    std::filesystem::path largest;
    for (const auto& entry : std::filesystem::directory_iterator{folder.database()}) {
      if (entry.path().extension() != ending) continue;
      if (largest.empty() || entry.file_size() > file_size(largest)) largest = entry.path();
    }
    return largest;
  }

  os::Home home;
  store::Folder folder;
  /// For the next opening.
  store::Retention retention;
  store::Recorder recorder;
  std::unique_ptr<store::Log> log;
};

inline void flip_middle_byte(const std::filesystem::path& file) {
  std::string content = store::must(os::read_file(file));
  content.at(content.size() / 2) ^= 1;
  store::must(os::write_private_file(file, content));
}

/// Somebody who can write to the database of a log that is closed.
class Forger {
 public:
  explicit Forger(ScratchLog& scratch) : database{take_over(scratch)}, scratch_{scratch} {}

  [[nodiscard]] Record record(std::uint64_t seq) const {
    return store::must(store::decode(row(seq).substr(sizeof(Digest))));
  }

  /// Leaves the stored hash as it was.
  void alter(std::uint64_t seq, const Record& record) {
    std::string value = row(seq).substr(0, sizeof(Digest));
    store::encode(record, value);
    database.put(store::Table::records, seq, value);
  }

  /// Computes the stored hashes again.
  void forge(std::uint64_t seq, const Record& record) {
    std::string bytes;
    store::encode(record, bytes);
    forge_bytes(seq, bytes);
  }

  void forge_bytes(std::uint64_t seq, const std::string& bytes) {
    const Digest leaf = merkle::leaf_hash(bytes);
    database.put(store::Table::records, seq, std::string{bytes_of(leaf)} + bytes);
    rebuild_tree();
  }

  void erase(store::Table table, std::uint64_t row) {
    store::Batch batch;
    batch.erase(table, row);
    database.write(batch);
  }

  /// With the log's private key, which defeats every checkpoint that the log itself holds.
  void sign_again() {
    for (auto seal = database.from(store::Table::seals); seal.valid(); seal.next()) {
      erase(store::Table::seals, seal.row());
    }
    const store::Tally tally = rebuild_tree();
    const store::Seal seal = store::make_seal(key(), tally);
    database.put(store::Table::seals, tally.size() / store::records_per_span, stored_form(seal));
    store::must(os::write_private_file(scratch_.folder.checkpoint(), seal.checkpoint));
  }

  [[nodiscard]] store::SealingKey key() const {
    return store::SealingKey{store::must(os::read_file(scratch_.home.keys() / "log.key"))};
  }

  store::Database database;

 private:
  static store::Database take_over(ScratchLog& scratch) {
    scratch.close();
    return store::Database::open_to_write(scratch.folder.database());
  }

  [[nodiscard]] std::string row(std::uint64_t seq) const {
    return database.get(store::Table::records, seq).value();
  }

  store::Tally rebuild_tree() {
    store::Tally tally;
    for (auto row = database.from(store::Table::records); row.valid(); row.next()) {
      tally.add(store::entry_at(row).leaf, [&](merkle::Subtree subtree, const Digest& hash) {
        if (subtree.level < store::lowest_stored_level) return;
        database.put(store::Table::nodes, store::row_of(subtree), bytes_of(hash));
      });
    }
    return tally;
  }

  ScratchLog& scratch_;
};

}  // namespace tipstaff::test
