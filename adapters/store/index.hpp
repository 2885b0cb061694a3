// Finding the records about an id without reading the log. Every failure is a Fault.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/store/reader.hpp"

namespace tipstaff::store {

/// Only this much of an id is indexed, so that any longer prefix finds it.
constexpr std::size_t indexed_prefix = 4;

/// The index of one span of records, cut into shards so that a search reads only one of each span.
class SpanIndex {
 public:
  static constexpr std::size_t shards = 64;

  void add(const Record& record);
  void put(Batch& batch, std::uint64_t span) const;
  static void erase_before(Batch& batch, std::uint64_t span);

 private:
  std::array<std::string, shards> shards_;
};

class Index {
 public:
  explicit Index(const Reader& log) : log_{log} {}

  /// In order, the records for which `subjects_of` gives an id that starts with `prefix`. That must
  /// be a whole id, or at least `indexed_prefix` characters of one. Archived ones are left out.
  std::vector<Record> find(std::string_view prefix);

 private:
  /// The hash of an id, and a record about it.
  using Posting = std::pair<std::uint32_t, std::uint64_t>;

  const std::vector<Posting>& unindexed();

  const Reader& log_;
  std::optional<std::vector<Posting>> unindexed_;
};

}  // namespace tipstaff::store
