#include "adapters/store/recovery.hpp"

#include <fmt/core.h>

#include <tuple>
#include <utility>

#include "adapters/store/audit.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/snapshot_parts.hpp"

namespace tipstaff::store {
namespace {

Result<void> fold_entry(History& history, const Entry& entry) {
  const auto record = decode(entry.bytes);
  if (!record)
    return failure("cannot be decoded, and may be a newer Tipstaff's: " + record.error());
  if (record->seq != entry.seq || record->time < history.time) return failure("is out of order");

  // No checkpoint has vouched for the record yet, so its events may make no sense.
  try {
    absorb(history, *record);
  } catch (const std::exception& fault) {
    return failure(fmt::format("does not fit the state before it: {}", fault.what()));
  }
  return {};
}

}  // namespace

Recovered recover_from(const Reader& log) {
  // Even a start from a later snapshot refuses a cut that the log does not account for.
  std::ignore = newest_cut(log);

  Position snapshot = position_before(log, log.last_seq());
  World world = std::exchange(snapshot.history.world, {});
  History history = snapshot.history;
  if (is_large(world)) {
    snapshot.shed_at = history.seq;
  } else {
    snapshot.history.world = world;
  }
  history.world = std::move(world);

  std::optional<std::string> problem;
  Audit result = audit(log, snapshot.tally, {}, [&](const Entry& entry, const Tally& /*tally*/) {
    if (problem) return;
    if (const auto folded = fold_entry(history, entry); !folded) {
      problem = fmt::format("record {} {}", entry.seq, folded.error());
    }
  });

  if (result.damage) problem = result.damage->message;
  if (problem) throw Fault{Fault::Kind::damaged, *problem};
  return {std::move(snapshot), {std::move(history), std::move(result.tally)}};
}

}  // namespace tipstaff::store
