#include "adapters/store/backup.hpp"

#include "adapters/os/files.hpp"
#include "adapters/store/archive.hpp"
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

void copy_archive(const Reader& log, const Folder& copy) {
  for (const Shelved& bundle : bundles_of(log).bundles) {
    const std::filesystem::path file = copy.archive() / bundle.file.filename();
    must(os::make_private_folder(copy.archive()));
    copy_file(bundle.file, file);
    sync_if_present(file);

    if (const Folder content = content_beside(bundle.file); exists(content.root)) {
      copy_kept(content, content_beside(file));
      sync_if_present(content_beside(file).root);
    }
  }
  sync_if_present(copy.archive());
}

}  // namespace

void back_up(const Reader& log, const std::filesystem::path& destination,
             const std::function<void(std::uint64_t seq)>& copied) {
  copy_log(log, destination, copied,
           [&](const Folder& copy, Database& /*database*/) { copy_archive(log, copy); });
}

void copy_log(const Reader& log, const std::filesystem::path& destination,
              const std::function<void(std::uint64_t seq)>& copied,
              const std::function<void(const Folder&, Database&)>& add) {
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
  copy_kept(log.folder, copy);
  add(copy, database);
  database.flush();

  if (log.checkpoint) must(os::write_private_file(copy.checkpoint(), *log.checkpoint));
  must(os::write_private_file(copy.public_key(), to_string(log.key) + "\n"));
  must(os::write_private_file(copy.format(), must(os::read_file(log.folder.format()))));
  sync_if_present(absolute(destination).parent_path());
}

}  // namespace tipstaff::store
