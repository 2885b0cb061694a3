// Content beside the log: one encrypted file for each digest. Records hold only the digest, so
// erasing a file breaks no hash. Every failure is a Fault.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/store/layout.hpp"

namespace tipstaff::store {

/// Any thread may use it.
class Kept {
 public:
  Kept(Folder folder, std::string key);

  /// Does not wait for the disk.
  Digest keep(std::string_view content);

  /// Waits until the disk has all that was kept.
  void sync();

  /// Empty when the content was never kept, or has been erased.
  [[nodiscard]] std::optional<std::string> fetch(const Digest& digest) const;

 private:
  [[nodiscard]] bool holds_whole(const Digest& digest) const;

  Folder folder_;
  std::string key_;
  std::mutex mutex_;
  std::set<Digest> unsynced_;
};

/// The digest that names a kept file. Empty unless `text` is 64 lower-case hexadecimal digits.
std::optional<Digest> digest_from_hex(std::string_view text);

/// The digests of all that is kept.
std::vector<Digest> list_kept(const Folder& folder);

/// Whether there was anything to erase. It needs no key, and is safe beside a running daemon.
bool erase_kept(const Folder& folder, const Digest& digest);

}  // namespace tipstaff::store
