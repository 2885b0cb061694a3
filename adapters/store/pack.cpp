#include "adapters/store/pack.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "adapters/os/files.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/layout.hpp"
#include "kernel/base/sha256.hpp"

namespace tipstaff::store {
namespace {

constexpr std::size_t pack_word = 8;
constexpr unsigned window_bits = 16;
constexpr std::size_t slots_in_window = 64;
constexpr std::size_t slots_in_pack = (std::size_t{1} << window_bits) + slots_in_window;
constexpr std::uint64_t first_entry = pack_word + slots_in_pack * pack_word;
constexpr std::size_t entry_head = sizeof(Digest::bytes) + pack_word;
constexpr std::uint64_t largest_pack = 64 * mebibyte;

/// A slot is a tag, which saves reading most other entries, above the entry's offset.
constexpr unsigned offset_bits = 32;

std::uint64_t tag_of(const Digest& digest) {
  return number_in(bytes_of(digest).substr(pack_word, 4));
}

}  // namespace

Pack::Pack(std::filesystem::path path, os::Fd file)
    : path_{std::move(path)}, file_{std::move(file)}, multiplier_{number_in(read(0, pack_word))} {}

std::optional<Pack> Pack::open(const std::filesystem::path& path, Access access) {
  os::Fd file{::open(path.c_str(), (access == Access::read ? O_RDONLY : O_RDWR) | O_CLOEXEC)};
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw system_fault("cannot open " + path.string());
  return Pack{path, std::move(file)};
}

Pack Pack::open_to_add(const std::filesystem::path& path) {
  os::Fd file{::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  const off_t size = file ? ::lseek(file.get(), 0, SEEK_END) : -1;
  if (size < 0) throw system_fault("cannot write " + path.string());

  Pack pack{path, std::move(file)};
  pack.end_ = std::max(static_cast<std::uint64_t>(size), first_entry);
  // The last entry may have been cut short. Erasing it must not overwrite those that follow.
  if (pack.end_ > first_entry) pack.end_ += entry_head + largest_entry;
  if (pack.multiplier_ == 0) {
    // An agent chooses its arguments, and must not be able to aim them all at one window.
    pack.multiplier_ = number_in(os::random_bytes(pack_word)) | 1U;
    std::string head;
    append_number(head, pack.multiplier_);
    pack.write(0, head);
  }
  return pack;
}

std::optional<std::string> Pack::find(const Digest& digest) const {
  const std::uint64_t tag = tag_of(digest);
  for (const std::uint64_t slot : slots(window_of(digest), slots_in_window)) {
    if (slot >> offset_bits != tag) continue;
    if (const auto entry = entry_in(slot); entry && entry->digest == digest) {
      return read(entry->offset + entry_head, entry->size);
    }
  }
  return std::nullopt;
}

bool Pack::add(const Digest& digest, std::string_view bytes) {
  const std::uint64_t first = window_of(digest);
  const std::vector<std::uint64_t> window = slots(first, slots_in_window);
  const auto vacant = std::ranges::find(window, 0U);
  if (vacant == window.end() || end_ >= largest_pack) return false;

  // The slot comes first, so that a crash leaves no entry that `erase` cannot find.
  std::string slot;
  append_number(slot, (tag_of(digest) << offset_bits) | end_);
  write(pack_word + (first + (vacant - window.begin())) * pack_word, slot);

  std::string entry{bytes_of(digest)};
  append_number(entry, bytes.size());
  write(end_, entry.append(bytes));
  end_ += entry.size();
  return true;
}

std::vector<Digest> Pack::list() const {
  std::vector<Digest> digests;
  for (const std::uint64_t slot : slots(0, slots_in_pack)) {
    if (const auto entry = entry_in(slot)) digests.push_back(entry->digest);
  }
  return digests;
}

std::vector<Digest> Pack::erase(const std::set<Digest>& digests) {
  std::set<std::uint64_t> tags;
  for (const Digest& digest : digests) {
    tags.insert(tag_of(digest));
  }

  std::vector<Digest> erased;
  for (const std::uint64_t slot : slots(0, slots_in_pack)) {
    const auto entry = tags.contains(slot >> offset_bits) ? entry_in(slot) : std::nullopt;
    if (!entry || !digests.contains(entry->digest)) continue;
    write(entry->offset, std::string(entry_head + entry->size, '\0'));
    erased.push_back(entry->digest);
  }
  return erased;
}

std::uint64_t Pack::window_of(const Digest& digest) const {
  return (number_in(bytes_of(digest).substr(0, pack_word)) * multiplier_) >> (64 - window_bits);
}

std::vector<std::uint64_t> Pack::slots(std::uint64_t first, std::size_t count) const {
  const std::string bytes = read(pack_word + first * pack_word, count * pack_word);
  std::vector<std::uint64_t> found(count);
  for (std::size_t at = 0; at < count; ++at) {
    found[at] = number_in({bytes.data() + at * pack_word, pack_word});
  }
  return found;
}

/// Empty for a vacant slot, and for one whose entry was erased or never reached the disk.
std::optional<Pack::Entry> Pack::entry_in(std::uint64_t slot) const {
  Entry entry{.offset = static_cast<std::uint32_t>(slot)};
  if (entry.offset < first_entry) return std::nullopt;

  const std::string head = read(entry.offset, entry_head);
  std::copy_n(head.begin(), entry.digest.bytes.size(), entry.digest.bytes.begin());
  entry.size = number_in(std::string_view{head}.substr(entry.digest.bytes.size()));
  if (entry.size == 0 || entry.size > largest_entry) return std::nullopt;
  if (tag_of(entry.digest) != slot >> offset_bits) return std::nullopt;
  return entry;
}

std::string Pack::read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::pread(file_.get(), bytes.data() + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) throw system_fault("cannot read " + path_.string());
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

void Pack::write(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (count < 0) throw system_fault("cannot write " + path_.string());
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

}  // namespace tipstaff::store
