#include "adapters/store/index.hpp"

#include <algorithm>
#include <set>

#include "kernel/machine/subjects.hpp"

namespace tipstaff::store {
namespace {

/// A posting is two bytes of the hash, and two for the record's place in its span.
constexpr std::size_t posting_size = 4;
static_assert(records_per_span <= 0x10000);

/// The top six bits choose the shard, and the next sixteen are stored.
std::uint32_t prefix_hash(std::string_view id) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>((number_in(id.substr(0, indexed_prefix)) * golden_ratio) >>
                                    42U);
}

std::uint64_t index_row(std::uint64_t shard, std::uint64_t span) {
  return (shard << 56U) | span;
}

void append_pair(std::string& bytes, std::uint64_t number) {
  bytes += static_cast<char>(number >> 8U);
  bytes += static_cast<char>(number);
}

}  // namespace

void SpanIndex::add(const Record& record) {
  for (const std::string_view id : subjects_of(record)) {
    const std::uint32_t hash = prefix_hash(id);
    std::string& shard = shards_.at(hash >> 16U);
    append_pair(shard, hash);
    append_pair(shard, (record.seq - 1) % records_per_span);
  }
}

void SpanIndex::put(Batch& batch, std::uint64_t span) const {
  for (std::size_t shard = 0; shard < shards; ++shard) {
    batch.put(Table::index, index_row(shard, span), shards_.at(shard));
  }
}

void SpanIndex::erase_before(Batch& batch, std::uint64_t span) {
  for (std::size_t shard = 0; shard < shards; ++shard) {
    batch.erase_range(Table::index, index_row(shard, 0), index_row(shard, span));
  }
}

const std::vector<Index::Posting>& Index::unindexed() {
  if (unindexed_) return *unindexed_;

  // Every span has a row in every shard, so the table's last row tells how far it goes.
  const Cursor last = log_.database.up_to(Table::index);
  const std::uint64_t spans =
      last.valid() ? last.row() - index_row(SpanIndex::shards - 1, 0) + 1 : 0;

  std::vector<Posting> postings;
  log_.each(std::max(spans * records_per_span, log_.archived()) + 1, UINT64_MAX,
            [&](const Record& record) {
              for (const std::string_view id : subjects_of(record)) {
                postings.emplace_back(prefix_hash(id), record.seq);
              }
              return true;
            });
  return unindexed_.emplace(std::move(postings));
}

std::vector<Record> Index::find(std::string_view prefix) {
  const std::uint32_t hash = prefix_hash(prefix);
  const std::uint64_t shard = hash >> 16U;
  std::set<std::uint64_t> candidates;

  for (Cursor row = log_.database.from(Table::index, index_row(shard, 0));
       row.valid() && row.row() < index_row(shard + 1, 0); row.next()) {
    const std::uint64_t first = (row.row() - index_row(shard, 0)) * records_per_span + 1;
    for (std::string_view rest = row.value(); rest.size() >= posting_size;
         rest.remove_prefix(posting_size)) {
      if (number_in(rest.substr(0, 2)) != (hash & 0xffffU)) continue;
      candidates.insert(first + number_in(rest.substr(2, 2)));
    }
  }
  for (const auto& [other, seq] : unindexed()) {
    if (other == hash) candidates.insert(seq);
  }

  candidates.erase(candidates.begin(), candidates.upper_bound(log_.archived()));

  std::vector<Record> found;
  const auto matches = [&](std::string_view id) { return id.starts_with(prefix); };
  for (const std::uint64_t seq : candidates) {
    Record record = log_.record(seq);
    if (std::ranges::any_of(subjects_of(record), matches)) found.push_back(std::move(record));
  }
  return found;
}

}  // namespace tipstaff::store
