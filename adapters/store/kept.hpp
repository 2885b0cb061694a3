// Content beside the log, encrypted: a file for each large one, and packs for the small ones.
// Records hold only the digest, so erasing breaks no hash. Every failure is a Fault.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/store/layout.hpp"
#include "adapters/store/pack.hpp"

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

  /// The files that nothing has been kept in since that time, except the pack that is being filled.
  [[nodiscard]] std::vector<std::filesystem::path> unused_since(Instant time) const;

  /// Moves one of those to the same place in another folder, unless it has been used meanwhile.
  /// What is `needed` stays. It waits for the disk.
  void move_out(const std::filesystem::path& file, Instant time, const std::set<Digest>& needed,
                const Folder& to);

 private:
  void carry_forward(const std::filesystem::path& pack, const std::set<Digest>& needed);
  void keep_alone(const Digest& digest, std::string_view content);
  void keep_packed(const Digest& digest, std::string_view content);
  void open_pack(std::uint64_t number);
  [[nodiscard]] std::optional<std::string> find_packed(const Digest& digest) const;
  [[nodiscard]] std::string seal(const Digest& digest, std::string_view content) const;

  Folder folder_;
  std::string key_;

  /// By digest, since two threads that write one content would share its draft.
  std::array<std::mutex, 64> writing_;
  mutable std::mutex mutex_;
  /// The packs' numbers, in order. The last is `filling_`, once something has been added.
  std::vector<std::uint64_t> packs_;
  std::optional<Pack> filling_;
  bool filling_unsynced_ = false;
  std::set<std::filesystem::path> unsynced_;
};

/// The digest that names a kept file. Empty unless `text` is 64 lower-case hexadecimal digits.
std::optional<Digest> digest_from_hex(std::string_view text);

/// The digests of all that is kept.
std::vector<Digest> list_kept(const Folder& folder);

/// Those that were there to erase. It needs no key, and is safe beside a running daemon. Each call
/// looks through every pack, so give it many at once.
std::set<Digest> erase_kept(const Folder& folder, const std::set<Digest>& digests);

/// Makes a synced copy of all that is kept.
void copy_kept(const Folder& from, const Folder& to);

}  // namespace tipstaff::store
