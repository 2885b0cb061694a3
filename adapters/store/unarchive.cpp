#include "adapters/store/unarchive.hpp"

#include "adapters/os/files.hpp"
#include "adapters/store/backup.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/index.hpp"
#include "adapters/store/kept.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

std::filesystem::path copy_mark(const Folder& folder) {
  return folder.root / "unarchived";
}

void require_whole(const std::optional<Damage>& damage) {
  if (damage) throw Fault{Fault::Kind::damaged, damage->message};
}

void restore_bundle(const Shelved& bundle, bool is_oldest, Database& database,
                    const std::function<void(std::uint64_t)>& copied) {
  Batch batch;
  merkle::Frontier tree;
  const merkle::Frontier::Completed store_node = [&](auto subtree, const Digest& hash) {
    if (subtree.level >= lowest_stored_level)
      batch.put(Table::nodes, row_of(subtree), bytes_of(hash));
  };

  const auto opened = [&](const BundleHead& head, std::string_view state) {
    if (head.opening) {
      tree = tally_after(*head.opening, state).tree;
      batch.put(Table::states, head.opening->last, state);
    }
    if (is_oldest) put_boundary(batch, {head.cut.first - 1, head.opening_record}, tree);
  };
  const auto restore = [&](const Entry& entry, const Tally& /*tally*/) {
    batch.put(Table::records, entry.seq, std::string{bytes_of(entry.leaf)}.append(entry.bytes));
    tree.push(entry.leaf, store_node);
    if (entry.seq % records_per_span != 0) return;

    database.write(batch);
    batch.clear();
    copied(entry.seq);
  };
  require_whole(audit_bundle(bundle.file, {opened, restore}));
  database.write(batch);
}

/// Up to the end of the span that the cut fell in: the log's own index knows only its later part.
void index_restored(Database& database, std::uint64_t cut) {
  const std::uint64_t end = (cut / records_per_span + 1) * records_per_span;
  SpanIndex index;
  for (Cursor row = database.from(Table::records); row.valid() && row.row() <= end; row.next()) {
    index.add(must(decode(entry_at(row).bytes)));
    if (row.row() % records_per_span != 0) continue;

    Batch batch;
    std::exchange(index, {}).put(batch, row.row() / records_per_span - 1);
    database.write(batch);
  }
}

}  // namespace

void unarchive(const Reader& log, std::span<const Shelved> bundles,
               const std::filesystem::path& destination,
               const std::function<void(std::uint64_t seq)>& copied) {
  const auto add_bundles = [&](const Folder& copy, Database& database) {
    for (const Shelved& bundle : bundles) {
      restore_bundle(bundle, &bundle == bundles.data(), database, copied);
      copy_kept(content_beside(bundle.file), copy);
    }
    if (!bundles.empty()) index_restored(database, log.archived());
    must(os::write_private_file(copy_mark(copy), ""));
    must(os::write_private_file(copy.archive_path(),
                                absolute(archive_of(log.folder)).string() + "\n"));
  };
  copy_log(log, destination, copied, add_bundles);
}

bool is_unarchived_copy(const Folder& folder) {
  return exists(copy_mark(folder));
}

Instant time_of_last(const Shelved& bundle) {
  Instant time;
  const auto closed = [&](std::string_view state, const Tally& /*tally*/) {
    time = must(decode_state(state)).time;
  };
  require_whole(audit_bundle(bundle.file, {.closed = closed}));
  return time;
}

}  // namespace tipstaff::store
