#include "adapters/store/kept.hpp"

#include <fcntl.h>

#include <cerrno>
#include <charconv>
#include <utility>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/fault.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/crypto/aead.hpp"

namespace tipstaff::store {
namespace {

std::filesystem::path kept_file(const Folder& folder, const Digest& digest) {
  return folder.kept() / hex(digest);
}

}  // namespace

Kept::Kept(Folder folder, std::string key) : folder_{std::move(folder)}, key_{std::move(key)} {}

Digest Kept::keep(std::string_view content) {
  const Digest digest = sha256(content);

  // Writing it again would put a copy that is already on the disk at risk.
  if (!holds_whole(digest)) {
    const std::string nonce = os::random_bytes(crypto::aead_nonce_size);
    replace_file(kept_file(folder_, digest),
                 crypto::encrypt(key_, nonce, bytes_of(digest), content));
  }

  const std::lock_guard lock{mutex_};
  unsynced_.insert(digest);
  return digest;
}

void Kept::sync() {
  std::set<Digest> due;
  {
    const std::lock_guard lock{mutex_};
    due.swap(unsynced_);
  }
  for (const Digest& digest : due) {
    sync_if_present(kept_file(folder_, digest));
  }
  if (!due.empty()) sync_if_present(folder_.kept());
}

std::optional<std::string> Kept::fetch(const Digest& digest) const {
  const auto path = kept_file(folder_, digest);
  const os::Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw system_fault("cannot open " + path.string());

  const std::string sealed = must(os::read_all(file.get(), path.string(), std::string::npos));
  auto content = crypto::decrypt(key_, bytes_of(digest), sealed);
  if (!content) {
    throw Fault{Fault::Kind::damaged,
                path.string() + " was altered, or was encrypted with another key"};
  }
  return content;
}

bool Kept::holds_whole(const Digest& digest) const {
  try {
    return fetch(digest).has_value();
  } catch (const Fault& fault) {
    if (!fault.damaged()) throw;
    return false;
  }
}

std::optional<Digest> digest_from_hex(std::string_view text) {
  Digest digest;
  if (text.size() != 2 * digest.bytes.size()) return std::nullopt;

  for (std::size_t at = 0; at < digest.bytes.size(); ++at) {
    std::from_chars(text.data() + 2 * at, text.data() + 2 * at + 2, digest.bytes.at(at), 16);
  }
  if (hex(digest) != text) return std::nullopt;
  return digest;
}

std::vector<Digest> list_kept(const Folder& folder) {
  std::vector<Digest> digests;
  if (!exists(folder.kept())) return digests;

  for (const auto& file : std::filesystem::directory_iterator{folder.kept()}) {
    if (const auto digest = digest_from_hex(file.path().filename().string()))
      digests.push_back(*digest);
  }
  return digests;
}

bool erase_kept(const Folder& folder, const Digest& digest) {
  const auto path = kept_file(folder, digest);
  if (::unlink(path.c_str()) != 0) {
    if (errno == ENOENT) return false;
    throw system_fault("cannot erase " + path.string());
  }
  sync_if_present(folder.kept());
  return true;
}

}  // namespace tipstaff::store
