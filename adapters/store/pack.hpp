// Many small kept contents in one file, which begins with a hash table of where they are. See
// docs/log-format.md. Every failure is a Fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/os/fd.hpp"
#include "kernel/base/limits.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::store {

/// It remembers nothing of the file's entries, so one process can erase while another adds.
class Pack {
 public:
  static constexpr std::size_t largest_entry = 32 * kibibyte;

  enum class Access : std::uint8_t { read, erase };

  /// Empty when there is no such file.
  static std::optional<Pack> open(const std::filesystem::path& path, Access access);

  /// Makes the file if there is none. Only one process may add to a pack.
  static Pack open_to_add(const std::filesystem::path& path);

  [[nodiscard]] std::optional<std::string> find(const Digest& digest) const;

  /// False when the pack is full. It must not hold the digest. It does not wait for the disk.
  [[nodiscard]] bool add(const Digest& digest, std::string_view bytes);

  [[nodiscard]] std::vector<Digest> list() const;

  /// Overwrites those of them that it holds, and says which. It does not wait for the disk.
  std::vector<Digest> erase(const std::set<Digest>& digests);

 private:
  struct Entry {
    Digest digest;
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  Pack(std::filesystem::path path, os::Fd file);

  [[nodiscard]] std::uint64_t window_of(const Digest& digest) const;
  [[nodiscard]] std::vector<std::uint64_t> slots(std::uint64_t first, std::size_t count) const;
  [[nodiscard]] std::optional<Entry> entry_in(std::uint64_t slot) const;

  /// What lies beyond the end of the file reads as zeros.
  [[nodiscard]] std::string read(std::uint64_t offset, std::size_t size) const;
  void write(std::uint64_t offset, std::string_view bytes);

  std::filesystem::path path_;
  os::Fd file_;
  std::uint64_t multiplier_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace tipstaff::store
