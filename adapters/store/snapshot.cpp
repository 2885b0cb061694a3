#include "adapters/store/snapshot.hpp"

#include <utility>

#include "adapters/store/full_state.hpp"
#include "adapters/store/packed.hpp"
#include "adapters/store/snapshot_parts.hpp"
#include "kernel/base/sha256.hpp"
#include "schemas/snapshot.codec.hpp"

namespace tipstaff::store {
namespace {

std::string snapshot_statement(std::string_view bytes) {
  return std::string{"tipstaff snapshot"} + '\0' + std::string{bytes_of(sha256(bytes))};
}

}  // namespace

std::optional<Position> position_of(snapshot::Snapshot snapshot) {
  auto tree = merkle::Frontier::restore(snapshot.seq, std::move(snapshot.tree.peaks));
  if (!tree) return std::nullopt;

  Position position{
      .history = {.seq = snapshot.seq, .time = snapshot.time},
      .tally = {std::move(*tree), {snapshot.tree.plain_sum, snapshot.tree.weighted_sum}},
  };
  for (snapshot::Actor& actor : snapshot.actors) {
    restore_actor(position.history.world, std::move(actor));
  }
  for (auto& [cause, message] : snapshot.undelivered) {
    position.history.undelivered[{cause.seq, cause.slot}] = std::move(message);
  }
  return position;
}

snapshot::Tree tree_of(const Tally& tally) {
  return {tally.tree.peaks(), tally.locator.plain, tally.locator.weighted};
}

snapshot::Snapshot snapshot_of(const History& history, snapshot::Tree tree) {
  snapshot::Snapshot snapshot{
      .seq = history.seq, .time = history.time, .rules = rules_version, .tree = std::move(tree)};
  each_actor(history.world,
             [&](snapshot::Actor actor) { snapshot.actors.push_back(std::move(actor)); });
  for (const auto& [from, message] : history.undelivered) {
    snapshot.undelivered.push_back({{from.first, from.second}, message});
  }
  return snapshot;
}

std::string packed_form(const snapshot::Snapshot& snapshot) {
  std::string bytes;
  pack<wire::snapshot::Snapshot>(bytes, [&](auto root) { wire::write(root, snapshot); });
  return bytes;
}

std::string stored_form(const SealingKey& key, const snapshot::Snapshot& snapshot) {
  const std::string bytes = packed_form(snapshot);
  return key.signer.sign(snapshot_statement(bytes)) + bytes;
}

Result<std::optional<snapshot::Snapshot>> open_snapshot(const merkle::PublicKey& key,
                                                        std::string_view stored) {
  const std::string_view signature = stored.substr(0, crypto::ed25519_signature_size);
  const std::string_view bytes = stored.substr(signature.size());
  if (!crypto::signed_by(key.bytes, snapshot_statement(bytes), signature)) {
    return failure("has a signature that does not match it");
  }

  auto snapshot = decode_state(bytes);
  if (!snapshot || snapshot->rules != rules_version) return std::nullopt;
  return std::move(*snapshot);
}

std::optional<snapshot::Snapshot> snapshot_at(const Reader& log, std::uint64_t seq) {
  const std::optional<std::string> stored = log.database.get(Table::snapshots, seq);
  auto snapshot = stored ? open_snapshot(log.key, *stored).value_or(std::nullopt) : std::nullopt;
  if (snapshot && snapshot->seq != seq) return std::nullopt;
  return snapshot;
}

Position position_before(const Reader& log, std::uint64_t seq) {
  const std::uint64_t archived = log.archived();
  if (seq < archived) throw archived_fault(log);

  for (auto row = snapshot_row(log, seq); row && *row > archived;
       row = snapshot_row(log, *row - 1)) {
    auto snapshot = snapshot_at(log, *row);
    World world;
    const auto restore = [&](snapshot::Actor actor) { restore_actor(world, std::move(actor)); };
    if (!snapshot || !take_actors(log, *snapshot, restore)) continue;

    if (auto position = position_of(std::move(*snapshot))) {
      position->history.world = std::move(world);
      return std::move(*position);
    }
  }
  return opening_position(log);
}

History history_at(const Reader& log, std::uint64_t seq) {
  History history = position_before(log, seq).history;
  log.each(history.seq + 1, seq, [&](const Record& record) {
    absorb(history, record);
    return true;
  });
  return history;
}

}  // namespace tipstaff::store
