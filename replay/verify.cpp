// One thread reads and hashes while another derives. Whichever is ahead does the decoding.
#include "replay/verify.hpp"

#include <future>
#include <set>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"
#include "kernel/base/limits.hpp"
#include "replay/prelude.hpp"
#include "replay/relay.hpp"

namespace tipstaff::replay {
namespace {

/// Consecutive records.
struct Parcel {
  static constexpr std::size_t full = 32 * kibibyte;

  std::string bytes;
  std::vector<std::size_t> ends;
  /// Of all the records, or of none.
  std::vector<Result<Record>> decoded;
  /// Set when a span ends with the last of them, or a full state follows it.
  std::optional<snapshot::Tree> tree;

  [[nodiscard]] std::string_view record(std::size_t at) const {
    const std::size_t begin = at == 0 ? 0 : ends[at - 1];
    return std::string_view{bytes}.substr(begin, ends[at] - begin);
  }

  void clear() {
    bytes.clear();
    ends.clear();
    decoded.clear();
    tree.reset();
  }
};

Findings derive_parcels(Relay<Parcel>& relay, const store::Reader& log, Derivation& derivation) {
  for (; const Parcel* parcel = relay.next(); relay.release()) {
    for (std::size_t at = 0; at < parcel->ends.size(); ++at) {
      const std::string_view bytes = parcel->record(at);
      if (parcel->decoded.empty()) {
        derivation.take(bytes, store::decode(bytes));
      } else {
        derivation.take(bytes, parcel->decoded[at]);
      }
    }
    if (!parcel->tree) continue;
    // A full state can follow any record, whose row may hold a part of an earlier snapshot.
    if (derivation.seq() % store::records_per_span == 0) {
      derivation.check_snapshot(log, *parcel->tree);
    }
    if (const auto state = log.database.get(store::Table::states, derivation.seq())) {
      derivation.check_state(*state, *parcel->tree, false);
    }
  }
  return derivation.findings();
}

/// Gives the next parcel to fill, or null if the other thread has failed.
Parcel* dispatch(Relay<Parcel>& relay, Parcel& parcel) {
  if (relay.backlog() >= Relay<Parcel>::slots / 2) {
    for (std::size_t at = 0; at < parcel.ends.size(); ++at) {
      parcel.decoded.push_back(store::decode(parcel.record(at)));
    }
  }
  relay.send();

  Parcel* next = relay.vacant();
  if (next != nullptr) next->clear();
  return next;
}

store::Audit audit_into(Relay<Parcel>& relay, const store::Reader& log, store::Tally start,
                        std::vector<store::Anchor> outside, const Progress& progress) {
  // Finding the end may meet damage, which the audit will report in its place.
  std::uint64_t total = 0;
  std::set<std::uint64_t> states;
  try {
    for (auto row = log.database.from(store::Table::states); row.valid(); row.next()) {
      states.insert(row.row());
    }
    total = log.last_seq();
  } catch (const store::Fault& fault) {
    if (!fault.damaged()) throw;
  }

  Parcel* parcel = relay.vacant();
  const auto gather = [&](const store::Entry& entry, const store::Tally& tally) {
    if (parcel == nullptr) return;
    parcel->bytes += entry.bytes;
    parcel->ends.push_back(parcel->bytes.size());

    if (entry.seq % store::records_per_span == 0 || states.contains(entry.seq)) {
      parcel->tree = store::tree_of(tally);
      if (progress) progress(entry.seq, total);
    }
    if (parcel->tree || parcel->bytes.size() >= Parcel::full) parcel = dispatch(relay, *parcel);
  };
  store::Audit audit = store::audit(log, std::move(start), std::move(outside), gather);
  if (parcel != nullptr) relay.send();
  return audit;
}

/// Runs one end of the relay. However that ends, the other end must not wait for ever.
template <class Work>
auto closing(Relay<Parcel>& relay, const Work& work) {
  const std::unique_ptr<Relay<Parcel>, void (*)(Relay<Parcel>*)> closer{
      &relay, [](Relay<Parcel>* open) { open->close(); }};
  return work();
}

/// When the hashes can only give a range, the first record in it that makes no sense is named too.
std::optional<store::Damage> worst_of(std::optional<store::Damage> hashed, const Findings& found) {
  if (!hashed) return found.disorder ? found.disorder : found.false_snapshot;
  if (hashed->kind != store::Damage::Kind::tampered)
    return found.disorder ? found.disorder : hashed;
  if (hashed->first == hashed->last) return hashed;

  if (found.disorder) {
    hashed->message += "; " + found.disorder->message;
  } else if (!found.divergences.first.empty()) {
    const std::uint64_t seq = found.divergences.first.front().recorded.seq;
    hashed->message +=
        "; record " + std::to_string(seq) + " has a result that the rules do not give";
  }
  return hashed;
}

std::optional<store::Damage> unsigned_excuse(const Verification& result) {
  const std::uint64_t seq = result.findings.last_excused;
  if (seq <= result.sealed) return std::nullopt;
  return store::Damage{
      .first = seq,
      .last = seq,
      .message = "record " + std::to_string(seq) +
                 " is under no signature, and today's rules do not give its result"};
}

/// The log must account for a bundle that is absent, and for its own beginning.
std::optional<store::Damage> unaccounted(const store::Reader& log, const Prelude& prelude,
                                         const Verification& result) {
  if (const store::Boundary boundary = log.boundary(); boundary.record > result.sealed) {
    return store::Damage{.first = 1,
                         .last = boundary.last,
                         .message = "the log was cut below a full-state record that is not sealed"};
  }
  if (!prelude.absent || prelude.absent->last <= result.findings.discarded) return std::nullopt;

  const registry::Cut& cut = *prelude.absent;
  return store::Damage{store::Damage::Kind::truncated, cut.first, cut.last,
                       "the bundle of " + store::name_records(cut.first, cut.last) +
                           " is missing: " + store::bundle_name(log.key, cut) + " is not in " +
                           result.archive.folder};
}

Result<Verification> as_damage(const store::Fault& fault) {
  if (!fault.damaged()) return failure(fault.what());
  return Verification{.damage = store::Damage{.message = fault.what()}};
}

}  // namespace

std::string_view name_of(Integrity integrity) {
  switch (integrity) {
    case Integrity::intact:
      return "intact";
    case Integrity::tampered:
      return "tampered";
    case Integrity::truncated:
      return "truncated";
    case Integrity::diverged:
      return "diverged";
  }
  return "unknown";
}

Integrity Verification::integrity() const {
  if (!damage) return findings.divergences.count == 0 ? Integrity::intact : Integrity::diverged;
  return damage->kind == store::Damage::Kind::truncated ? Integrity::truncated
                                                        : Integrity::tampered;
}

tl::expected<std::vector<store::Anchor>, store::Damage> anchors_for(const merkle::PublicKey& key,
                                                                    const VerifyOptions& options) {
  const auto damage = [](std::string message) {
    return tl::unexpected{store::Damage{.message = std::move(message)}};
  };
  if (options.key && *options.key != key) {
    return damage("the log has another key than the one given: " + to_string(key));
  }
  if (!options.checkpoint) return {};

  const auto head = merkle::open_checkpoint(key, *options.checkpoint);
  if (!head) return damage("the given checkpoint " + head.error());
  return std::vector<store::Anchor>{{.head = *head, .source = "the given checkpoint"}};
}

Result<Verification> verify(const std::filesystem::path& folder, const VerifyOptions& options) {
  try {
    return verify(store::Reader::open(folder), options);
  } catch (const store::Fault& fault) {
    return as_damage(fault);
  }
}

Result<Verification> verify(const store::Reader& log, const VerifyOptions& options) {
  Verification result{.key = log.key};
  auto outside = anchors_for(log.key, options);
  if (!outside) return Verification{.key = log.key, .damage = outside.error()};

  try {
    Prelude prelude = read_prelude(log, *outside, options);
    result.archive = prelude.summary;
    if (prelude.damage) return Verification{.key = log.key, .damage = prelude.damage};

    Relay<Parcel> relay;
    auto findings = std::async(std::launch::async, [&] {
      return closing(relay, [&] { return derive_parcels(relay, log, prelude.derivation); });
    });
    store::Audit audit = closing(relay, [&] {
      return audit_into(relay, log, prelude.tally, std::move(*outside), options.progress);
    });
    result.head = audit.tally.tree.head();
    result.sealed = audit.sealed;
    result.checkpoints = audit.checkpoints;
    result.findings = findings.get();
    result.damage = worst_of(std::move(audit.damage), result.findings);
    if (!result.damage) result.damage = unsigned_excuse(result);
    if (!result.damage) result.damage = unaccounted(log, prelude, result);
    if (result.damage || !prelude.anchor_unread) return result;
    return failure("the given checkpoint covers only records that were discarded or not read");
  } catch (const store::Fault& fault) {
    return as_damage(fault);
  }
}

Result<Verification> verify_archived(const std::filesystem::path& bundle,
                                     const VerifyOptions& options,
                                     const std::function<void(const Record&)>& show) {
  try {
    const store::BundleHead head = store::read_bundle_head(bundle);
    Verification result{.key = head.key,
                        .head = head.tree,
                        .sealed = head.tree.size,
                        .checkpoints = 1,
                        .part = Range{head.cut.first, head.cut.last}};
    if (const auto keyed = anchors_for(head.key, {.key = options.key}); !keyed) {
      return Verification{.key = head.key, .damage = keyed.error()};
    }

    std::optional<Derivation> derivation;
    auto damage = derive_bundle(
        bundle, derivation, [&](const store::Tally& tally, const Result<Record>& record) {
          if (show && record) show(*record);
          if (options.progress && tally.size() % store::records_per_span == 0) {
            options.progress(tally.size() - head.cut.first, head.cut.last - head.cut.first);
          }
        });
    if (derivation) result.findings = derivation->findings();
    result.damage = worst_of(std::move(damage), result.findings);
    return result;
  } catch (const store::Fault& fault) {
    return as_damage(fault);
  }
}

}  // namespace tipstaff::replay
