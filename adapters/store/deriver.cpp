#include "adapters/store/deriver.hpp"

#include <malloc.h>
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
    changes_.clear();
    position_ = opening_position(log_);
    return;
  }

  for (; position_.tally.size() < last; row.next()) {
    if (!row.valid()) throw Fault{Fault::Kind::damaged, "a record that was synced is missing"};
    const Entry entry = entry_at(row);
    Record record = must(decode(entry.bytes));

    position_.tally.add(entry.leaf);
    index.add(record);
    if (position_.shed_at) {
      changes_.note(record);
      record.result.events.clear();
    }
    absorb(position_.history, record);
    bytes_until_snapshot_ -= std::min(bytes_until_snapshot_, entry.bytes.size());
  }

  Batch batch;
  index.put(batch, span);
  log_.database.write(batch);

  if (bytes_until_snapshot_ == 0 || changes_.are_many() || is_large(position_.history.world)) {
    bytes_until_snapshot_ = take_snapshot() * record_bytes_per_snapshot_byte;
    // No other thread would use what this one has just freed.
    if (position_.shed_at) ::malloc_trim(0);
  }
}

std::size_t Deriver::take_snapshot() {
  History& history = position_.history;
  if (position_.shed_at) {
    if (const auto bytes = take_snapshot_in_parts()) return *bytes;

    // The last snapshot is damaged, or has been archived.
    if (log_.archived() > history.seq) return 0;
    history.world = history_at(log_, history.seq).world;
    position_.shed_at.reset();
  }
  changes_.clear();
  if (is_large(history.world)) return take_snapshot_in_parts().value();

  const std::string stored = stored_form(key_, snapshot_of(history, tree_of(position_.tally)));
  log_.database.put(Table::snapshots, history.seq, stored);
  return stored.size();
}

std::optional<std::size_t> Deriver::take_snapshot_in_parts() {
  History& history = position_.history;
  const World world = std::exchange(history.world, {});
  snapshot::Snapshot head = snapshot_of(history, tree_of(position_.tally));
  head.actors.clear();

  PartWriter parts{log_.database, key_, head};
  const auto add = [&](snapshot::Actor actor) { parts.add(std::move(actor)); };
  if (position_.shed_at) {
    auto base = snapshot_at(log_, *position_.shed_at);
    if (!base || !changes_.carry_forward(log_, std::move(*base), add)) return std::nullopt;
  } else {
    each_actor(world, add);
  }
  parts.finish();
  log_.database.put(Table::snapshots, head.seq, stored_form(key_, head));

  position_.shed_at = head.seq;
  if (!parts.is_large()) {
    history.world = history_at(log_, head.seq).world;
    position_.shed_at.reset();
  }
  return parts.bytes();
}

}  // namespace tipstaff::store
