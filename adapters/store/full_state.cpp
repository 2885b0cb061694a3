#include "adapters/store/full_state.hpp"

#include <fmt/core.h>

#include <utility>

#include "adapters/store/audit.hpp"
#include "adapters/store/encoding.hpp"
#include "adapters/store/packed.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/machine/leaves.hpp"
#include "schemas/snapshot.codec.hpp"

namespace tipstaff::store {
namespace {

constexpr std::string_view attesting = "tipstaff attest";
constexpr std::string_view discarding = "tipstaff discard";

std::string cut_statement(std::string_view purpose, const registry::Cut& cut) {
  std::string statement = std::string{purpose} + '\0';
  append_number(statement, cut.first);
  append_number(statement, cut.last);
  return statement.append(bytes_of(cut.state));
}

void require_bound(const registry::Cut& cut, std::string_view state) {
  if (sha256(state) == cut.state) return;
  throw Fault{Fault::Kind::damaged,
              name_state(cut.last) + " was altered: it is not the one that its record binds"};
}

Fault undecodable_state(const registry::Cut& cut) {
  return {Fault::Kind::unavailable,
          name_state(cut.last) + " cannot be decoded, and may be a newer Tipstaff's"};
}

}  // namespace

registry::Attest attest(const SealingKey& key, const registry::Cut& cut) {
  return {cut, key.signer.sign(cut_statement(attesting, cut))};
}

registry::Discard discard(const SealingKey& key, const registry::Cut& cut) {
  return {cut, key.signer.sign(cut_statement(discarding, cut))};
}

bool is_signed(const merkle::PublicKey& key, const registry::Attest& input) {
  return crypto::signed_by(key.bytes, cut_statement(attesting, input.cut), input.signature);
}

bool is_signed(const merkle::PublicKey& key, const registry::Discard& input) {
  return crypto::signed_by(key.bytes, cut_statement(discarding, input.cut), input.signature);
}

std::optional<registry::Cut> cut_in(const merkle::PublicKey& key, const Record& record) {
  const auto* input = as<registry::Attest>(record.input);
  if (input == nullptr || !is_signed(key, *input)) return std::nullopt;

  const registry::Cut& cut = input->cut;
  if (cut.first == 0 || cut.first > cut.last || cut.last >= record.seq) return std::nullopt;
  return cut;
}

std::string name_state(std::uint64_t seq) {
  return fmt::format("the full state after record {}", seq);
}

Result<snapshot::Snapshot> decode_state(std::string_view bytes) {
  return unpack_value<wire::snapshot::Snapshot>(bytes, [](auto root) { return wire::read(root); });
}

Tally tally_after(const registry::Cut& cut, std::string_view state) {
  require_bound(cut, state);
  const auto tree = unpack_value<wire::snapshot::Snapshot>(
      state, [](auto root) { return wire::read(root.getTree()); });
  auto position = tree ? position_of({.seq = cut.last, .tree = *tree}) : std::nullopt;
  if (!position) throw undecodable_state(cut);
  return std::move(position->tally);
}

Position position_after(const registry::Cut& cut, std::string_view state) {
  require_bound(cut, state);
  auto decoded = decode_state(state);
  auto position = decoded ? position_of(std::move(*decoded)) : std::nullopt;
  if (!position || position->history.seq != cut.last) throw undecodable_state(cut);
  return std::move(*position);
}

std::optional<registry::Cut> newest_cut(const Reader& log) {
  const Boundary boundary = log.boundary();
  if (boundary.last == 0) return std::nullopt;

  if (const Cursor row = log.database.from(Table::records, boundary.record);
      row.valid() && row.row() == boundary.record) {
    const auto record = decode(entry_at(row).bytes);
    auto cut = record ? cut_in(log.key, *record) : std::nullopt;
    if (cut && cut->last == boundary.last) return cut;
  }
  throw Fault{Fault::Kind::damaged,
              fmt::format("the log was cut without a full-state record, and lacks {}",
                          name_records(1, boundary.last))};
}

std::string stored_state(const Reader& log, std::uint64_t seq) {
  auto state = log.database.get(Table::states, seq);
  if (!state) throw Fault{Fault::Kind::damaged, name_state(seq) + " is missing"};
  return std::move(*state);
}

Position opening_position(const Reader& log) {
  const std::optional<registry::Cut> cut = newest_cut(log);
  return cut ? position_after(*cut, stored_state(log, cut->last)) : Position{};
}

}  // namespace tipstaff::store
