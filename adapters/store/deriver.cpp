#include "adapters/store/deriver.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/index.hpp"

namespace tipstaff::store {
namespace {

constexpr std::uint64_t short_backlog = 16;

/// A large state is written less often, so that snapshots add at most a quarter to the log.
constexpr std::size_t record_bytes_per_snapshot_byte = 4;

}  // namespace

Deriver::Deriver(Reader& log, const SealingKey& key, Position start)
    : log_{log}, key_{key}, position_{std::move(start)} {}

Deriver::~Deriver() {
  stopping_ = true;
}

void Deriver::catch_up(std::uint64_t seq) {
  const std::uint64_t spans = seq / records_per_span;
  if (spans_due_.exchange(spans) < spans) worker_.post([this] { run(); });
}

void Deriver::run() {
  try {
    while (!failed_) {
      const std::uint64_t done = position_.tally.size() / records_per_span;
      if (done >= spans_due_ || (stopping_ && spans_due_ - done > short_backlog)) return;
      derive_span();
    }
  } catch (const std::exception& fault) {
    failed_ = true;
    spdlog::warn("the log's index and snapshots stay behind until a restart: {}", fault.what());
  }
}

void Deriver::derive_span() {
  const std::uint64_t span = position_.tally.size() / records_per_span;
  const std::uint64_t last = (span + 1) * records_per_span;
  SpanIndex index;

  // The cursor keeps what it can see now, whatever is archived from here on.
  Cursor row = log_.database.from(Table::records, position_.tally.size() + 1);
  if (log_.archived() > position_.tally.size()) {
    position_ = opening_position(log_);
    return;
  }

  for (; position_.tally.size() < last; row.next()) {
    if (!row.valid()) throw Fault{Fault::Kind::damaged, "a record that was synced is missing"};
    const Entry entry = entry_at(row);
    const Record record = must(decode(entry.bytes));

    position_.tally.add(entry.leaf);
    absorb(position_.history, record);
    index.add(record);
    bytes_until_snapshot_ -= std::min(bytes_until_snapshot_, entry.bytes.size());
  }

  Batch batch;
  index.put(batch, span);
  if (bytes_until_snapshot_ == 0) {
    const std::string stored =
        stored_form(key_, snapshot_of(position_.history, tree_of(position_.tally)));
    batch.put(Table::snapshots, last, stored);
    bytes_until_snapshot_ = stored.size() * record_bytes_per_snapshot_byte;
  }
  log_.database.write(batch);
}

}  // namespace tipstaff::store
