#include "adapters/store/claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/reader.hpp"
#include "schemas/log.capnp.h"

namespace tipstaff::store {
namespace {

constexpr std::size_t secret_size = 32;

os::Fd lock_folder(const Folder& folder) {
  os::Fd lock{::open(folder.root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) throw system_fault("cannot lock " + folder.root.string());
  throw Fault{Fault::Kind::unavailable,
              "another process is writing to the log in " + folder.root.string()};
}

std::string secret_in(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) {
    must(os::write_private_file(path, os::random_bytes(secret_size)));
  }
  std::string secret = must(os::read_file(path));
  if (secret.size() != secret_size) {
    throw Fault{Fault::Kind::damaged,
                fmt::format("{} is not a key of {} bytes", path.string(), secret_size)};
  }
  return secret;
}

/// The format file comes last, so a crash on the way leaves a folder that is simply made again.
void start_log(const Folder& folder, const SealingKey& key) {
  Database database = Database::open_to_write(folder.database());
  if (database.from(Table::records).valid()) {
    throw Fault{Fault::Kind::damaged,
                folder.format().string() + " is missing from a log with records"};
  }

  const Seal seal = make_seal(key, {});
  database.put(Table::seals, 0, stored_form(seal));
  database.sync();
  must(os::write_private_file(folder.checkpoint(), seal.checkpoint));
  must(os::write_private_file(folder.public_key(), to_string(key.public_key) + "\n"));
  must(os::write_private_file(folder.format(), fmt::format("{}\n", wire::FORMAT_VERSION)));
  sync_if_present(folder.root.parent_path());
}

}  // namespace

Claim claim_log(const os::Home& home) {
  const Folder folder{home.log()};
  must(os::make_private_folder(folder.root));
  os::Fd lock = lock_folder(folder);

  const auto seed = home.keys() / "log.key";
  const bool started = std::filesystem::exists(folder.format());
  if (started) check_format(folder);
  if (started && !std::filesystem::exists(seed)) {
    throw Fault{Fault::Kind::unavailable,
                fmt::format("{} is missing, so the log in {} cannot be continued: restore the key, "
                            "or move the log away to start a new one",
                            seed.string(), folder.root.string())};
  }

  must(os::make_private_folder(home.keys()));
  must(os::make_private_folder(folder.kept()));
  Claim claim{std::move(lock), folder, SealingKey{secret_in(seed)},
              secret_in(home.keys() / "kept.key")};
  if (!started) start_log(folder, claim.sealing_key);
  return claim;
}

}  // namespace tipstaff::store
