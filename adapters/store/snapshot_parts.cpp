#include "adapters/store/snapshot_parts.hpp"

#include <algorithm>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/packed.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/base/sha256.hpp"
#include "schemas/snapshot.codec.hpp"

namespace tipstaff::store {
namespace {

constexpr std::size_t questions_in_large_state = 2000;

/// In actors and questions, each of which packs into a few hundred bytes.
constexpr std::size_t part_weight = 512;

constexpr std::size_t many_changes = 100'000;

/// Each holds a whole question.
std::size_t questions_in(const gate::State& gate) {
  return gate.questions.size() + gate.resumes.size();
}

/// The rules and the records decide the state.
Digest identity_of(const snapshot::Snapshot& head) {
  std::string bytes;
  append_number(bytes, head.rules);
  for (const Digest& peak : head.tree.peaks) {
    bytes += bytes_of(peak);
  }
  return sha256(bytes);
}

std::string part_statement(const Digest& head, std::uint64_t row, std::string_view bytes) {
  std::string statement = std::string{"tipstaff snapshot part"} + '\0';
  append_number(statement, row);
  return statement.append(bytes_of(head)).append(bytes_of(sha256(bytes)));
}

std::optional<snapshot::Snapshot> read_part(const Reader& log, const Digest& head,
                                            std::uint64_t row) {
  const std::string stored = log.database.get(Table::snapshots, row).value_or("");
  const auto signature = std::string_view{stored}.substr(0, crypto::ed25519_signature_size);
  const auto bytes = std::string_view{stored}.substr(signature.size());
  if (!crypto::signed_by(log.key.bytes, part_statement(head, row, bytes), signature)) {
    return std::nullopt;
  }

  auto part =
      unpack_value<wire::snapshot::Snapshot>(bytes, [](auto root) { return wire::read(root); });
  if (!part) return std::nullopt;
  return std::move(*part);
}

}  // namespace

bool is_large(const World& world) {
  std::size_t questions = 0;
  for (const auto& [stream, gate] : world.gates) {
    questions += questions_in(gate);
  }
  return questions >= questions_in_large_state;
}

void each_actor(const World& world, const ActorVisitor& visit) {
  // Naming every member makes this fail to compile when the world gains a machine.
  const auto& [registry, gates, approvals, leases, holds, execs] = world;

  const auto visit_all = [&](const auto& states) {
    for (const auto& [stream, state] : states) {
      visit({stream, state});
    }
  };
  visit({registry_stream(), registry});
  visit_all(gates);
  visit_all(approvals);
  visit_all(leases);
  visit_all(holds);
  visit_all(execs);
}

bool take_actors(const Reader& log, snapshot::Snapshot& snapshot, const ActorVisitor& visit) {
  const auto visit_all = [&](std::vector<snapshot::Actor> actors) {
    for (snapshot::Actor& actor : actors) {
      visit(std::move(actor));
    }
  };
  if (!snapshot.actors.empty()) {
    visit_all(std::exchange(snapshot.actors, {}));
    return true;
  }

  const Digest head = identity_of(snapshot);
  for (std::uint64_t row = snapshot.seq + 1;; ++row) {
    auto part = read_part(log, head, row);
    if (!part || part->actors.empty()) return part.has_value();
    visit_all(std::move(part->actors));
  }
}

void restore_actor(World& world, snapshot::Actor actor) {
  const Stream& stream = actor.stream;
  std::visit(Overloaded{
                 [&](registry::State& state) { world.registry = std::move(state); },
                 [&](gate::State& state) { world.gates[stream] = gate::restore(std::move(state)); },
                 [&](approval::State& state) { world.approvals[stream] = std::move(state); },
                 [&](lease::State& state) { world.leases[stream] = state; },
                 [&](hold::State& state) { world.holds[stream] = std::move(state); },
                 [&](exec::State& state) { world.execs[stream] = std::move(state); },
             },
             actor.state);
}

std::optional<std::uint64_t> snapshot_row(const Reader& log, std::uint64_t seq) {
  while (true) {
    const Cursor row = log.database.up_to(Table::snapshots, seq - seq % records_per_span);
    if (!row.valid()) return std::nullopt;
    seq = row.row();
    if (seq % records_per_span == 0) return seq;
  }
}

PartWriter::PartWriter(Database& database, const SealingKey& key, const snapshot::Snapshot& head)
    : database_{database}, key_{key}, head_{identity_of(head)}, row_{head.seq + 1} {}

void PartWriter::add(snapshot::Actor actor) {
  const auto* gate = std::get_if<gate::State>(&actor.state);
  const std::size_t questions = gate == nullptr ? 0 : questions_in(*gate);
  questions_ += questions;
  weight_ += 1 + questions;
  part_.actors.push_back(std::move(actor));

  // Of the rows before the next snapshot's, the last but one takes all that remains.
  if (weight_ >= part_weight && row_ % records_per_span < records_per_span - 2) store_part();
}

// An empty part marks the end, so that none can be left off.
void PartWriter::finish() {
  if (!part_.actors.empty()) store_part();
  store_part();
}

bool PartWriter::is_large() const {
  return questions_ >= questions_in_large_state;
}

void PartWriter::store_part() {
  std::string bytes;
  pack<wire::snapshot::Snapshot>(bytes, [&](auto root) { wire::write(root, part_); });
  database_.put(Table::snapshots, row_,
                key_.signer.sign(part_statement(head_, row_, bytes)) + bytes);

  ++row_;
  bytes_ += bytes.size();
  part_.actors.clear();
  weight_ = 0;
}

void Changes::note(const Record& record) {
  if (!record.result.events.empty()) changes_.push_back({record.stream, record.seq});
}

bool Changes::are_many() const {
  return changes_.size() >= many_changes;
}

bool Changes::carry_forward(const Reader& log, snapshot::Snapshot base, const ActorVisitor& visit) {
  constexpr StreamOrder before;
  std::ranges::sort(changes_, [&](const Change& left, const Change& right) {
    return left.stream == right.stream ? left.seq < right.seq : before(left.stream, right.stream);
  });

  bool whole = true;
  const auto carry = [&](snapshot::Actor actor) {
    while (whole && !changes_.empty() && before(changes_.front().stream, actor.stream)) {
      whole = replay_first(log, {}, visit);
    }
    if (!whole) return;
    if (changes_.empty() || changes_.front().stream != actor.stream) return visit(std::move(actor));

    World alone;
    restore_actor(alone, std::move(actor));
    whole = replay_first(log, std::move(alone), visit);
  };
  if (!take_actors(log, base, carry)) return false;

  while (whole && !changes_.empty()) {
    whole = replay_first(log, {}, visit);
  }
  return whole;
}

bool Changes::replay_first(const Reader& log, World world, const ActorVisitor& visit) {
  const Stream stream = changes_.front().stream;
  for (; !changes_.empty() && changes_.front().stream == stream; changes_.pop_front()) {
    const auto row = log.database.get(Table::records, changes_.front().seq);
    if (!row) return false;
    const Record record = must(decode(std::string_view{*row}.substr(sizeof(Digest::bytes))));
    tipstaff::apply(world, stream, record.result.events, record.time);
  }

  each_actor(world, [&](snapshot::Actor actor) {
    if (actor.stream == stream) visit(std::move(actor));
  });
  return true;
}

}  // namespace tipstaff::store
