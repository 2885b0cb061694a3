#include "adapters/store/kept.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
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

/// A file and an fsync for each tool call would cost many times as much as its verdict.
constexpr std::size_t largest_packed = Pack::largest_entry / 2;

std::filesystem::path kept_file(const Folder& folder, const Digest& digest) {
  return folder.kept() / hex(digest);
}

std::filesystem::path pack_folder(const Folder& folder) {
  return folder.kept() / "packs";
}

std::filesystem::path pack_file(const Folder& folder, std::uint64_t number) {
  return pack_folder(folder) / std::to_string(number);
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  if (!exists(folder)) return names;
  for (const auto& file : std::filesystem::directory_iterator{folder}) {
    names.push_back(file.path().filename());
  }
  return names;
}

std::vector<std::uint64_t> pack_numbers(const Folder& folder) {
  std::vector<std::uint64_t> numbers;
  for (const std::string& name : names_in(pack_folder(folder))) {
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (std::to_string(number) == name) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<Digest> kept_alone(const Folder& folder) {
  std::vector<Digest> digests;
  for (const std::string& name : names_in(folder.kept())) {
    if (const auto digest = digest_from_hex(name)) digests.push_back(*digest);
  }
  return digests;
}

std::optional<std::string> read_if_present(const std::filesystem::path& path) {
  const os::Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw system_fault("cannot open " + path.string());
  return must(os::read_all(file.get(), path.string(), std::string::npos));
}

bool remove_if_present(const std::filesystem::path& path) {
  if (::unlink(path.c_str()) == 0) return true;
  if (errno == ENOENT) return false;
  throw system_fault("cannot erase " + path.string());
}

/// A file's time tells when it was last kept in. It may not exist yet.
void mark_used(const std::filesystem::path& file) {
  ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
}

bool is_unused_since(const std::filesystem::path& file, Instant time) {
  struct stat facts{};
  return ::stat(file.c_str(), &facts) == 0 &&
         Instant{std::chrono::seconds{facts.st_mtim.tv_sec + 1}} <= time;
}

}  // namespace

Kept::Kept(Folder folder, std::string key)
    : folder_{std::move(folder)}, key_{std::move(key)}, packs_{pack_numbers(folder_)} {}

// Writing content again would put a copy that is already on the disk at risk, so only a damaged one
// is replaced. A whole one is still synced, since the daemon that wrote it may not have got so far.
Digest Kept::keep(std::string_view content) {
  const Digest digest = sha256(content);
  if (content.size() > largest_packed) {
    keep_alone(digest, content);
  } else {
    keep_packed(digest, content);
  }
  return digest;
}

void Kept::keep_alone(const Digest& digest, std::string_view content) {
  const std::lock_guard alone{writing_.at(digest.bytes[0] % writing_.size())};
  const auto file = kept_file(folder_, digest);
  {
    const std::lock_guard lock{mutex_};
    mark_used(file);
  }
  const auto earlier = read_if_present(file);
  if (!earlier || !crypto::decrypt(key_, bytes_of(digest), *earlier)) {
    replace_file(file, seal(digest, content));
  }

  const std::lock_guard lock{mutex_};
  unsynced_.insert({file, folder_.kept()});
}

void Kept::keep_packed(const Digest& digest, std::string_view content) {
  const std::lock_guard lock{mutex_};
  if (!filling_) open_pack(packs_.empty() ? 1 : packs_.back());
  filling_unsynced_ = true;

  if (const auto earlier = filling_->find(digest)) {
    if (crypto::decrypt(key_, bytes_of(digest), *earlier)) return;
    filling_->erase({digest});
  }
  const std::string sealed = seal(digest, content);
  while (!filling_->add(digest, sealed)) {
    mark_used(pack_file(folder_, packs_.back()));
    unsynced_.insert(pack_file(folder_, packs_.back()));
    open_pack(packs_.back() + 1);
  }
}

void Kept::open_pack(std::uint64_t number) {
  must(os::make_private_folder(pack_folder(folder_)));
  filling_ = Pack::open_to_add(pack_file(folder_, number));
  if (packs_.empty() || packs_.back() != number) packs_.push_back(number);
  unsynced_.insert({pack_folder(folder_), folder_.kept()});
}

std::string Kept::seal(const Digest& digest, std::string_view content) const {
  const std::string nonce = os::random_bytes(crypto::aead_nonce_size);
  return crypto::encrypt(key_, nonce, bytes_of(digest), content);
}

void Kept::sync() {
  std::set<std::filesystem::path> due;
  {
    const std::lock_guard lock{mutex_};
    due.swap(unsynced_);
    if (std::exchange(filling_unsynced_, false)) due.insert(pack_file(folder_, packs_.back()));
  }
  try {
    std::ranges::for_each(due, sync_if_present);
  } catch (...) {
    // Still due, or recovery would seal records whose content is not on the disk.
    const std::lock_guard lock{mutex_};
    unsynced_.merge(due);
    throw;
  }
}

std::optional<std::string> Kept::fetch(const Digest& digest) const {
  auto sealed = read_if_present(kept_file(folder_, digest));
  if (!sealed) sealed = find_packed(digest);
  if (!sealed) return std::nullopt;

  auto content = crypto::decrypt(key_, bytes_of(digest), *sealed);
  if (!content) {
    throw Fault{Fault::Kind::damaged, hex(digest) + " in " + folder_.kept().string() +
                                          " was altered, or was encrypted with another key"};
  }
  return content;
}

std::optional<std::string> Kept::find_packed(const Digest& digest) const {
  const std::lock_guard lock{mutex_};
  for (auto number = packs_.rbegin(); number != packs_.rend(); ++number) {
    const auto pack = Pack::open(pack_file(folder_, *number), Pack::Access::read);
    if (auto sealed = pack ? pack->find(digest) : std::nullopt) return sealed;
  }
  return std::nullopt;
}

std::vector<std::filesystem::path> Kept::unused_since(Instant time) const {
  std::vector<std::filesystem::path> files;
  for (const Digest& digest : kept_alone(folder_)) {
    files.push_back(kept_file(folder_, digest));
  }
  const std::vector<std::uint64_t> packs = pack_numbers(folder_);
  for (const std::uint64_t number : packs) {
    if (number != packs.back()) files.push_back(pack_file(folder_, number));
  }

  std::erase_if(files, [&](const auto& file) { return !is_unused_since(file, time); });
  return files;
}

void Kept::move_out(const std::filesystem::path& file, Instant time, const std::set<Digest>& needed,
                    const Folder& to) {
  const bool is_pack = file.parent_path() == pack_folder(folder_);
  if (is_pack) {
    carry_forward(file, needed);
  } else if (needed.contains(digest_from_hex(file.filename().native()).value())) {
    return;
  }

  const auto content = read_if_present(file);
  if (!content) return;
  const auto copy = (is_pack ? pack_folder(to) : to.kept()) / file.filename();
  if (!exists(pack_folder(to))) {
    must(os::make_private_folder(to.root));
    must(os::make_private_folder(pack_folder(to)));
    for (const auto& made : {to.kept(), to.root, to.root.parent_path()}) {
      sync_if_present(made);
    }
  }
  must(os::write_private_file(copy, *content));

  // Since it was read it may have been kept again, or erased.
  std::unique_lock lock{mutex_};
  if (is_unused_since(file, time) && remove_if_present(file)) {
    std::erase_if(packs_, [&](std::uint64_t number) { return pack_file(folder_, number) == file; });
    return;
  }
  lock.unlock();
  remove_if_present(copy);
}

// It does its own syncing: through `sync` it would take that duty from the log's thread.
void Kept::carry_forward(const std::filesystem::path& pack, const std::set<Digest>& needed) {
  const auto old = Pack::open(pack, Pack::Access::read);
  std::set<std::filesystem::path> written;
  for (const Digest& digest : old ? old->list() : std::vector<Digest>{}) {
    const auto sealed = needed.contains(digest) ? old.value().find(digest) : std::nullopt;
    const auto content = sealed ? crypto::decrypt(key_, bytes_of(digest), *sealed) : std::nullopt;
    if (!content) continue;

    std::unique_lock lock{mutex_};
    const std::uint64_t first = packs_.back();
    lock.unlock();
    keep_packed(digest, *content);
    lock.lock();
    for (std::uint64_t number = first; number <= packs_.back(); ++number) {
      written.insert(pack_file(folder_, number));
    }
  }
  std::ranges::for_each(written, sync_if_present);
  if (!written.empty()) sync_if_present(pack_folder(folder_));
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
  std::vector<Digest> digests = kept_alone(folder);
  for (const std::uint64_t number : pack_numbers(folder)) {
    if (const auto pack = Pack::open(pack_file(folder, number), Pack::Access::read)) {
      std::ranges::copy(pack->list(), std::back_inserter(digests));
    }
  }

  std::ranges::sort(digests);
  digests.erase(std::ranges::unique(digests).begin(), digests.end());
  return digests;
}

std::set<Digest> erase_kept(const Folder& folder, const std::set<Digest>& digests) {
  std::set<Digest> erased;
  for (const Digest& digest : digests) {
    if (remove_if_present(kept_file(folder, digest))) erased.insert(digest);
  }
  if (!erased.empty()) sync_if_present(folder.kept());

  const std::vector<std::uint64_t> numbers = pack_numbers(folder);
  for (const std::uint64_t number : numbers) {
    const auto file = pack_file(folder, number);
    auto pack = Pack::open(file, Pack::Access::erase);
    const std::vector<Digest> found = pack ? pack->erase(digests) : std::vector<Digest>{};
    if (found.empty()) continue;
    erased.insert(found.begin(), found.end());
    sync_if_present(file);

    // A daemon may be adding to the last one.
    if (number != numbers.back() && pack.value().list().empty()) remove_if_present(file);
  }
  return erased;
}

void copy_kept(const Folder& from, const Folder& to) {
  // A file may be erased at any moment, and is then rightly absent from the copy.
  const auto copy = [](const std::filesystem::path& file, const std::filesystem::path& target) {
    if (const auto content = read_if_present(file)) must(os::write_private_file(target, *content));
  };

  must(os::make_private_folder(to.kept()));
  must(os::make_private_folder(pack_folder(to)));
  for (const Digest& digest : kept_alone(from)) {
    copy(kept_file(from, digest), kept_file(to, digest));
  }
  for (const std::uint64_t number : pack_numbers(from)) {
    copy(pack_file(from, number), pack_file(to, number));
  }
  sync_if_present(to.kept());
}

}  // namespace tipstaff::store
