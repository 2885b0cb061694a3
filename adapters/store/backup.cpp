#include "adapters/store/backup.hpp"

#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/kept.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::store {
namespace {

void copy_table(const Database& from, Database& to, Table table,
                const std::function<void(std::uint64_t)>& copied) {
  Batch batch;
  std::size_t gathered = 0;
  for (Cursor row = from.from(table); row.valid(); row.next()) {
    batch.put(table, row.row(), row.value());
    gathered += row.value().size();
    if (gathered < mebibyte / 2) continue;

    to.write(batch);
    batch.clear();
    gathered = 0;
    if (table == Table::records) copied(row.row());
  }
  to.write(batch);
}

}  // namespace

void back_up(const Reader& log, const std::filesystem::path& destination,
             const std::function<void(std::uint64_t seq)>& copied) {
  if (exists(destination) && !(is_directory(destination) && is_empty(destination))) {
    throw Fault{Fault::Kind::unavailable,
                destination.string() + " exists and is not an empty folder"};
  }
  const Folder copy{destination};
  must(os::make_private_folder(copy.root));

  Database database = Database::open_to_write(copy.database());
  for (const Table table : all_tables) {
    copy_table(log.database, database, table, copied);
  }
  database.flush();
  copy_kept(log.folder, copy);

  if (log.checkpoint) must(os::write_private_file(copy.checkpoint(), *log.checkpoint));
  must(os::write_private_file(copy.public_key(), to_string(log.key) + "\n"));
  must(os::write_private_file(copy.format(), must(os::read_file(log.folder.format()))));
  sync_if_present(absolute(destination).parent_path());
}

}  // namespace tipstaff::store
