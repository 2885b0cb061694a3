#include "adapters/store/log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <type_traits>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/archiver.hpp"
#include "adapters/store/claim.hpp"
#include "adapters/store/deriver.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/kept.hpp"
#include "adapters/store/recovery.hpp"
#include "adapters/store/worker.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

/// The port speaks in results, and the rest of this adapter in faults.
template <class Work>
Result<std::invoke_result_t<Work>> as_result(const Work& work) {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const std::exception& fault) {
    return failure(fault.what());
  }
}

class RocksLog final : public Log {
 public:
  RocksLog(Claim claim, Retention retention, Recorder recorder)
      : claim_{std::move(claim)},
        kept_{claim_.folder, claim_.content_key},
        retention_{std::move(retention)},
        recorder_{std::move(recorder)} {
    if (retention_.archive.empty()) retention_.archive = claim_.folder.archive();
  }

  ~RocksLog() override {
    syncer_.wait_until_idle();
    archiver_.reset();
    // Nobody is left to tell of a failure, and the next recovery seals whatever reached the disk.
    std::ignore = changing([&] {
      seal(tally_);
      deriver_.reset();
      log_->database.flush();
    });
  }

  Result<History> recover() override {
    syncer_.wait_until_idle();
    archiver_.reset();
    healthy_ = false;
    return as_result([&] {
      if (log_) probe_disk();
      Recovered recovered = inspect();
      resume(std::move(recovered.snapshot), recovered.end);
      return std::move(recovered.end.history);
    });
  }

  Result<void> append(std::span<const Record> records) override {
    if (auto ordered = check_order(records); healthy_ && !ordered) return ordered;
    return changing([&] { write(records); });
  }

  void sync(std::function<void(Result<void>)> done) override {
    syncer_.post(
        [this, tally = tally_, done = std::move(done)] { done(changing([&] { seal(tally); })); });
  }

  Result<std::vector<Record>> read(std::uint64_t seq, std::size_t count) override {
    if (!log_) return failure("the log is not open");
    return as_result([&] {
      std::vector<Record> records;
      if (count == 0) return records;
      log_->each(seq, UINT64_MAX, [&](Record&& record) {
        records.push_back(std::move(record));
        return records.size() < count;
      });
      return records;
    });
  }

  Result<Digest> keep(std::string_view content) override {
    return as_result([&] { return kept_.keep(content); });
  }

  Result<std::optional<std::string>> fetch(const Digest& digest) override {
    return as_result([&] { return kept_.fetch(digest); });
  }

  [[nodiscard]] std::uint64_t archived() const override {
    return log_ ? as_result([&] { return log_->archived(); }).value_or(0) : 0;
  }

  [[nodiscard]] std::string folder() const override { return retention_.archive; }

  [[nodiscard]] std::optional<std::string> trouble() const override {
    return archiver_ ? archiver_->trouble() : std::nullopt;
  }

  void archive(Duration older_than, std::function<void(Result<std::uint64_t>)> done) override {
    if (!archiver_ || !healthy_) return done(failure("the log cannot be archived now"));
    archiver_->request(older_than, std::move(done));
  }

 private:
  /// After one failure nobody knows what the disk holds, so nothing more is written or sealed.
  template <class Work>
  Result<void> changing(const Work& work) {
    if (!healthy_) return failure("the log takes no writes until it has recovered");
    Result<void> result = as_result(work);
    if (!result) healthy_ = false;
    return result;
  }

  /// An outage is retried often, so the log is not read again while the disk plainly refuses.
  void probe_disk() const {
    const auto probe = claim_.folder.root / "probe";
    must(os::write_private_file(probe, std::string(64 * kibibyte, 'x')));
    remove(probe);
  }

  /// Reads only. Opening a damaged database to write would tidy the evidence away.
  Recovered inspect() {
    deriver_.reset();
    log_.reset();
    try {
      log_ = std::make_unique<Reader>(Reader::open(claim_.folder.root));
      if (log_->key != claim_.sealing_key.public_key) {
        throw Fault{Fault::Kind::damaged, "its public key does not belong to keys/log.key"};
      }
      return recover_from(*log_);
    } catch (const Fault& fault) {
      if (!fault.damaged()) throw;
      throw Fault{Fault::Kind::damaged,
                  fmt::format("refusing the log in {}: {}. It was left as it is: examine it with "
                              "`tipstaff replay verify`, then restore a backup or move it away",
                              claim_.folder.root.string(), fault.what())};
    }
  }

  void resume(Position snapshot, const Position& position) {
    log_->database = Database::open_to_write(claim_.folder.database());
    if (log_->last_seq() != position.tally.size()) {
      throw Fault{Fault::Kind::unavailable, "the log changed while it was being opened"};
    }
    tally_ = position.tally;
    time_ = position.history.time;
    deriver_ = std::make_unique<Deriver>(*log_, claim_.sealing_key, std::move(snapshot));

    // A fresh seal, synced, is also the proof that the disk takes writes.
    sealed_.reset();
    seal(tally_);
    log_->database.sync();
    healthy_ = true;
    if (recorder_) {
      archiver_ =
          std::make_unique<Archiver>(*log_, kept_, claim_.sealing_key, retention_, recorder_);
    }
  }

  [[nodiscard]] Result<void> check_order(std::span<const Record> records) const {
    std::uint64_t seq = tally_.size();
    Instant time = time_;
    for (const Record& record : records) {
      if (record.seq != ++seq) {
        return failure(fmt::format("record {} was offered where {} is due", record.seq, seq));
      }
      if (record.time < std::exchange(time, record.time)) {
        return failure(fmt::format("record {} is earlier than the one before it", seq));
      }
    }
    return {};
  }

  void write(std::span<const Record> records) {
    const merkle::Frontier::Completed store_node = [this](auto subtree, const Digest& hash) {
      if (subtree.level >= lowest_stored_level) {
        batch_.put(Table::nodes, row_of(subtree), bytes_of(hash));
      }
    };

    batch_.clear();
    for (const Record& record : records) {
      row_.assign(sizeof(Digest::bytes), '\0');
      encode(record, row_);
      const Digest leaf = merkle::leaf_hash(std::string_view{row_}.substr(sizeof(Digest::bytes)));
      std::ranges::copy(bytes_of(leaf), row_.begin());

      batch_.put(Table::records, record.seq, row_);
      tally_.add(leaf, store_node);
      time_ = record.time;
    }
    log_->database.write(batch_);
    if (row_.capacity() > mebibyte) std::string{}.swap(row_);
  }

  /// A checkpoint may be copied elsewhere at once, so it is signed only for what the disk has.
  void seal(const Tally& tally) {
    kept_.sync();
    if (sealed_ == tally.size()) return;
    log_->database.sync();

    const Seal seal = make_seal(claim_.sealing_key, tally);
    log_->database.put(Table::seals, tally.size() / records_per_span, stored_form(seal));
    replace_file(claim_.folder.checkpoint(), seal.checkpoint);
    sealed_ = tally.size();
    deriver_->catch_up(tally.size());
    if (archiver_) archiver_->notice_growth();
  }

  Claim claim_;
  Kept kept_;
  Retention retention_;
  Recorder recorder_;
  /// Replaced only while the syncer is idle.
  std::unique_ptr<Reader> log_;
  std::unique_ptr<Deriver> deriver_;
  std::unique_ptr<Archiver> archiver_;
  std::atomic<bool> healthy_ = false;

  // The loop's.
  Tally tally_;
  Instant time_;
  Batch batch_;
  std::string row_;

  // The syncer's, and the loop's while that is idle.
  std::optional<std::uint64_t> sealed_;

  Worker syncer_;
};

}  // namespace

Result<std::unique_ptr<Log>> open_log(const os::Home& home, Retention retention,
                                      Recorder recorder) {
  return as_result([&]() -> std::unique_ptr<Log> {
    return std::make_unique<RocksLog>(claim_log(home), std::move(retention), std::move(recorder));
  });
}

}  // namespace tipstaff::store
