#include "replay/derivation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/snapshot_parts.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/machine/leaves.hpp"

namespace tipstaff::replay {
namespace {

/// These can loosen something, and only another actor may send them.
bool needs_cause(const Input& input) {
  return is<gate::Answered>(input) || is<gate::Lapse>(input) || is<approval::Open>(input) ||
         is<approval::Spend>(input) || is<hold::Settle>(input) || is<exec::Open>(input) ||
         is<exec::Settle>(input) || is<gate::Supplied>(input);
}

Result<Transition> step_again(const World& world, const Record& record) {
  try {
    return step(world, record.stream, record.input, record.time);
  } catch (const std::exception& fault) {
    return failure(fault.what());
  }
}

}  // namespace

Derivation::Derivation(History start, std::optional<merkle::PublicKey> key)
    : history_{std::move(start)},
      seq_{history_.seq},
      time_{history_.time},
      key_{std::move(key)},
      start_{seq_} {}

void Derivation::check_state(std::string_view bytes, const snapshot::Tree& tree, bool attested) {
  states_[seq_] = sha256(bytes);
  if (findings_.disorder || findings_.unreadable_from || findings_.false_snapshot) return;

  auto stated = store::decode_state(bytes);
  snapshot::Snapshot derived = store::snapshot_of(history_, tree);
  if (stated) derived.rules = stated->rules;
  if (stated && *stated == derived) return;

  if (!stated || stated->rules == rules_version || stated->seq != seq_ || stated->tree != tree) {
    findings_.false_snapshot = {.message = store::name_state(seq_) +
                                           " is not the state that the records make"};
    return;
  }
  ++findings_.other_states;
  if (attested) history_ = store::position_of(std::move(*stated)).value().history;
}

void Derivation::check_snapshot(const store::Reader& log, const snapshot::Tree& tree) {
  if (findings_.disorder || findings_.unreadable_from || findings_.false_snapshot) return;
  const std::optional<std::string> stored = log.database.get(store::Table::snapshots, seq_);
  if (!stored) return;

  auto snapshot = store::open_snapshot(log.key, *stored);
  if (snapshot && !*snapshot) return;
  if (snapshot) {
    std::vector<snapshot::Actor> actors;
    const auto gather = [&](snapshot::Actor actor) { actors.push_back(std::move(actor)); };
    const bool whole = store::take_actors(log, **snapshot, gather);
    (*snapshot)->actors = std::move(actors);
    if (whole && **snapshot == store::snapshot_of(history_, tree)) return;
  }
  findings_.false_snapshot = {
      .message =
          fmt::format("the snapshot after record {} {}", seq_,
                      snapshot ? "is not the state that the records make" : snapshot.error())};
}

void Derivation::take(std::string_view bytes, const Result<Record>& decoded) {
  ++seq_;
  if (findings_.disorder) return;

  if (const auto sound = check(bytes, decoded); !sound) {
    findings_.disorder = {
        .first = seq_, .last = seq_, .message = fmt::format("record {} {}", seq_, sound.error())};
  }
}

Result<void> Derivation::check(std::string_view bytes, const Result<Record>& decoded) {
  const Result<store::Envelope> envelope =
      decoded ? store::Envelope{decoded->seq, decoded->time, decoded->rules}
              : store::decode_envelope(bytes);
  if (!envelope) return failure("cannot be decoded: " + envelope.error());
  if (envelope->seq != seq_) return failure(fmt::format("is numbered {}", envelope->seq));
  if (envelope->time < std::exchange(time_, envelope->time)) {
    return failure("is earlier than the one before it");
  }

  if (!decoded && !findings_.unreadable_from) findings_.unreadable_from = seq_;
  if (findings_.unreadable_from) {
    findings_.last_excused = seq_;
    return {};
  }

  if (auto caused = check_cause(*decoded); !caused) return caused;
  if (auto vouched = check_retention(*decoded); !vouched) return vouched;
  derive(*decoded);
  try {
    absorb(history_, *decoded);
  } catch (const std::exception& fault) {
    return failure(fmt::format("has events that do not fit the state before it: {}", fault.what()));
  }
  return {};
}

Result<void> Derivation::check_cause(const Record& record) const {
  if (!record.cause) {
    if (needs_cause(record.input)) return failure("has an input that no actor sent");
    return {};
  }

  const auto sent = history_.undelivered.find({record.cause->seq, record.cause->slot});
  if (sent == history_.undelivered.end()) {
    return failure(
        fmt::format("takes a message that record {} did not send, or that was taken before",
                    record.cause->seq));
  }
  if (sent->second.to != record.stream || sent->second.input != record.input) {
    return failure(fmt::format("takes another message than record {} sent", record.cause->seq));
  }
  return {};
}

Result<void> Derivation::check_retention(const Record& record) {
  if (!key_ || record.stream.machine != Machine::registry) return {};

  if (const auto* discard = as<registry::Discard>(record.input)) {
    if (!store::is_signed(*key_, *discard))
      return failure("discards bundles without the log's key");
    findings_.discarded = std::max(findings_.discarded, discard->cut.last);
  }
  if (!is<registry::Attest>(record.input)) return {};

  const auto cut = store::cut_in(*key_, record);
  if (!cut) return failure("is a full-state record that the log's key did not sign");
  const auto state = states_.find(cut->last);
  if (cut->last <= start_ || (state != states_.end() && state->second == cut->state)) return {};
  return failure(fmt::format("binds {}, which {}", store::name_state(cut->last),
                             state == states_.end() ? "is missing" : "was altered"));
}

void Derivation::derive(const Record& record) {
  const bool same_rules = record.rules == rules_version;
  ++(same_rules ? findings_.derived : findings_.under_other_rules);

  Result<Transition> derived = step_again(history_.world, record);
  if (derived && *derived == record.result) return;

  if (!same_rules) findings_.last_excused = seq_;
  Differences& found = same_rules ? findings_.divergences : findings_.differences;
  if (++found.count <= Differences::listed) found.first.push_back({record, std::move(derived)});
}

}  // namespace tipstaff::replay
