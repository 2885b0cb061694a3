#include "adapters/store/cutter.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <ranges>
#include <span>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/index.hpp"
#include "adapters/store/needed_content.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/merkle/proof.hpp"

namespace tipstaff::store {
namespace {

/// Content is kept a moment before the record that names it is made.
constexpr std::chrono::minutes content_grace{1};

Fault unverified(std::uint64_t last) {
  return {Fault::Kind::damaged,
          fmt::format("the records up to {} do not match the log's checkpoint: see tipstaff replay "
                      "verify",
                      last)};
}

/// The key must not vouch for a state that comes of altered records. Those above the newest seal
/// are this daemon's own.
Position checked_position(const Reader& log, std::uint64_t last,
                          const std::function<void()>& pace) {
  Position position = position_before(log, last);
  for (Cursor row = log.database.from(Table::records, position.tally.size() + 1);
       position.tally.size() < last; row.next()) {
    pace();
    if (!row.valid() || row.row() != position.tally.size() + 1) throw unverified(last);
    const std::string_view bytes = entry_at(row).bytes;
    position.tally.add(merkle::leaf_hash(bytes));
    absorb(position.history, must(decode(bytes), Fault::Kind::damaged));
  }

  const merkle::Head sealed = newest_seal(log).head;
  if (last <= sealed.size &&
      !merkle::extends(sealed, position.tally.tree.head(),
                       merkle::consistency_proof(log.subtrees(), last, sealed.size))) {
    throw unverified(last);
  }
  return position;
}

}  // namespace

Cutter::Cutter(Reader& log, Kept& kept, const SealingKey& key, std::filesystem::path archive,
               Recorder recorder, std::atomic<bool>& stopping)
    : log_{log},
      kept_{kept},
      key_{key},
      archive_{std::move(archive)},
      recorder_{std::move(recorder)},
      stopping_{stopping} {}

// A state above the boundary is a cut that was begun. Its record may still be on its way, so the
// cut is always finished, and never given up.
void Cutter::resume() {
  const std::uint64_t archived = log_.archived();
  if (archived > 0 && log_.database.size_below(Table::records, archived) > 64 * kibibyte) reclaim();

  while (true) {
    std::uint64_t last = 0;
    if (const Cursor begun = log_.database.from(Table::states, log_.archived() + 1);
        begun.valid()) {
      last = begun.row();
    }
    if (last == 0 || last > log_.last_seq()) return;

    prepare_folder();
    const auto attestation = find_attestation(last, last + 1);
    complete(attestation ? *attestation : attest_state(last));
  }
}

void Cutter::cut(std::uint64_t last) {
  prepare_folder();
  complete(attest_state(last));
}

// Neither its parents are made, nor a folder that was there before: its disk may not be mounted.
void Cutter::check_folder() const {
  const bool is_there = is_directory(archive_);
  if (!is_there && archive_ != log_.folder.archive() && archive_ == archive_of(log_.folder)) {
    throw Fault{Fault::Kind::unavailable,
                archive_.string() + " has gone: mount its disk, or make the folder again"};
  }
  if (!is_there && exists(archive_)) {
    throw Fault{Fault::Kind::unavailable, archive_.string() + " is not a folder"};
  }
  if (::access((is_there ? archive_ : archive_.parent_path()).c_str(), W_OK | X_OK) != 0) {
    throw system_fault((is_there ? "cannot write in " : "cannot make ") + archive_.string());
  }
}

void Cutter::prepare_folder() {
  check_folder();
  if (!is_directory(archive_)) {
    if (::mkdir(archive_.c_str(), 0700) != 0)
      throw system_fault("cannot make " + archive_.string());
    sync_if_present(archive_.parent_path());
  }

  if (archive_of(log_.folder) == archive_) return;
  if (archive_ == log_.folder.archive()) {
    std::filesystem::remove(log_.folder.archive_path());
  } else {
    must(os::write_private_file(log_.folder.archive_path(), archive_.string() + "\n"));
  }
}

// The state precedes its record in the write-ahead log, so no crash leaves the record without it.
std::uint64_t Cutter::attest_state(std::uint64_t last) {
  registry::Cut cut{.first = log_.archived() + 1, .last = last};
  {
    const Position position = checked_position(log_, last, [this] { keep_going(); });
    const std::string state = packed_form(snapshot_of(position.history, tree_of(position.tally)));
    cut.state = sha256(state);
    log_.database.put(Table::states, last, state);
  }

  const std::uint64_t from = log_.last_seq() + 1;
  record(attest(key_, cut));
  return find_attestation(last, from).value();
}

std::optional<std::uint64_t> Cutter::find_attestation(std::uint64_t last,
                                                      std::uint64_t from) const {
  std::optional<std::uint64_t> found;
  log_.each(from, UINT64_MAX, [&](const Record& record) {
    keep_going();
    if (const auto cut = cut_in(log_.key, record); cut && cut->last == last) found = record.seq;
    return !found;
  });
  return found;
}

void Cutter::complete(std::uint64_t attestation) {
  const registry::Cut cut = cut_in(log_.key, log_.record(attestation)).value();
  const std::filesystem::path bundle = shelve(attestation, cut);
  drop_rows(attestation, cut);
  spdlog::info("archived {} as {}", name_records(cut.first, cut.last), bundle.string());

  reclaim();
  move_content(bundle);
}

std::filesystem::path Cutter::shelve(std::uint64_t attestation, const registry::Cut& cut) {
  std::filesystem::path bundle = archive_ / bundle_name(log_.key, cut);
  const std::filesystem::path draft = bundle.string() + ".new";
  const std::unique_ptr<const char, int (*)(const char*)> leftover{draft.c_str(), ::unlink};

  write_archive_bundle(log_, attestation, draft, [this] { keep_going(); });
  const auto damage =
      audit_bundle(draft, {.record = [this](const Entry&, const Tally&) { keep_going(); }});
  if (damage) throw Fault{Fault::Kind::damaged, damage->message};

  std::filesystem::rename(draft, bundle);
  sync_if_present(archive_);
  return bundle;
}

// One atomic write. Of the tree below the cut only the peaks stay, which are all that a proof about
// a later record needs.
void Cutter::drop_rows(std::uint64_t attestation, const registry::Cut& cut) {
  const Tally tally = tally_after(cut, stored_state(log_, cut.last));
  Batch batch;
  put_boundary(batch, {cut.last, attestation}, tally.tree);
  for (unsigned level = 0; (cut.last >> level) > 0; ++level) {
    // At an odd count, the level's last node is a peak.
    const std::uint64_t paired = (cut.last >> level) & ~std::uint64_t{1};
    batch.erase_range(Table::nodes, row_of({level, 0}), row_of({level, paired}));
  }

  batch.erase_range(Table::records, 0, cut.last + 1);
  batch.erase_range(Table::snapshots, 0, cut.last + 1);
  batch.erase_range(Table::states, 0, cut.last);
  batch.erase_range(Table::seals, 0, cut.last / records_per_span);
  SpanIndex::erase_before(batch, cut.last / records_per_span);
  log_.database.write(batch);
  log_.database.sync();
}

// The other tables sort before the records, and the snapshots after them.
void Cutter::reclaim() {
  const std::uint64_t archived = log_.archived();
  log_.database.drop_files_below(Table::records, archived);
  log_.database.compact({Table::boundary, 0}, {Table::records, archived + 1}, stopping_);
  log_.database.compact({Table::snapshots, 0}, {Table::snapshots, archived + 1}, stopping_);
}

// What a crash leaves behind here goes with the next bundle.
void Cutter::move_content(const std::filesystem::path& bundle) {
  const Instant now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const Instant before = std::min(now, log_.record(log_.archived() + 1).time) - content_grace;
  const std::vector<std::filesystem::path> files = kept_.unused_since(before);
  if (files.empty()) return;

  // A record that is still in the log may use what was kept before the cut.
  std::set<Digest> needed = content_to_keep_near(opening_position(log_).history.world);
  needed.merge(content_to_keep_near(history_at(log_, log_.last_seq()).world));
  for (const std::filesystem::path& file : files) {
    keep_going();
    kept_.move_out(file, before, needed, content_beside(bundle));
  }
}

void Cutter::discard_down_to(std::uint64_t size) {
  const std::vector<Shelved> bundles = bundles_of(log_).bundles;
  std::size_t doomed = bundles.size();
  std::uint64_t total = 0;
  for (; doomed > 0 && total + file_size(bundles[doomed - 1].file) <= size; --doomed) {
    total += file_size(bundles[doomed - 1].file);
  }

  // Content gets only the room that records leave, or a few large arguments would push them out.
  for (const Shelved& bundle : std::span{bundles}.subspan(doomed) | std::views::reverse) {
    const std::filesystem::path content = content_beside(bundle.file).root;
    total += size_of_files_in(content);
    if (total > size && std::filesystem::remove_all(content) > 0) {
      spdlog::info("deleted {}, for retention.archive_max_size", content.string());
    }
  }
  if (doomed == 0) return;

  // The oldest go first, so that a crash leaves no gap.
  const registry::Cut& newest = bundles[doomed - 1].head.cut;
  record(discard(key_, newest));
  for (const Shelved& bundle : std::span{bundles}.first(doomed)) {
    std::filesystem::remove_all(content_beside(bundle.file).root);
    std::filesystem::remove(bundle.file);
    sync_if_present(bundle.file.parent_path());
  }
  spdlog::info("deleted the bundles up to record {}, for retention.archive_max_size", newest.last);
}

// The loop may be waiting for this thread to stop, and then never answers.
void Cutter::record(registry::Input input) {
  const auto promise = std::make_shared<std::promise<Result<void>>>();
  auto recorded = promise->get_future();
  recorder_(std::move(input),
            [promise](Result<void> result) { promise->set_value(std::move(result)); });

  while (recorded.wait_for(std::chrono::milliseconds{20}) != std::future_status::ready) {
    keep_going();
  }
  must(recorded.get());
}

void Cutter::keep_going() const {
  if (stopping_) throw Fault{Fault::Kind::unavailable, "the log is being closed"};
}

}  // namespace tipstaff::store
