// One thread reads and hashes while another decodes and derives.
#include "replay/verify.hpp"

#include <future>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "kernel/base/limits.hpp"
#include "replay/relay.hpp"

namespace tipstaff::replay {
namespace {

/// Consecutive records, joined.
struct Parcel {
  static constexpr std::size_t full = 128 * kibibyte;

  std::string bytes;
  std::vector<std::size_t> sizes;
};

Findings derive_parcels(Relay<Parcel>& relay) {
  Derivation derivation;
  while (const std::optional<Parcel> parcel = relay.take()) {
    std::string_view rest = parcel->bytes;
    for (const std::size_t size : parcel->sizes) {
      const std::string_view bytes = rest.substr(0, size);
      derivation.take(bytes, store::decode(bytes));
      rest.remove_prefix(size);
    }
  }
  return derivation.findings();
}

store::Audit audit_into(Relay<Parcel>& relay, const store::Reader& log,
                        std::vector<store::Anchor> outside, const Progress& progress) {
  // Finding the end may meet damage, which the audit will report in its place.
  std::uint64_t total = 0;
  try {
    total = log.last_seq();
  } catch (const store::Fault& fault) {
    if (!fault.damaged()) throw;
  }

  Parcel parcel;
  const auto gather = [&](const store::Entry& entry, const store::Tally& /*tally*/) {
    parcel.bytes += entry.bytes;
    parcel.sizes.push_back(entry.bytes.size());
    if (parcel.bytes.size() < Parcel::full) return;

    relay.put(std::exchange(parcel, {}));
    if (progress) progress(entry.seq, total);
  };
  store::Audit audit = store::audit(log, {}, std::move(outside), gather);
  relay.put(std::move(parcel));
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
  if (!hashed) return found.disorder;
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

Result<Verification> verify(const std::filesystem::path& folder, const VerifyOptions& options) {
  try {
    return verify(store::Reader::open(folder), options);
  } catch (const store::Fault& fault) {
    return as_damage(fault);
  }
}

Result<Verification> verify(const store::Reader& log, const VerifyOptions& options) {
  Verification result{.key = log.key};
  if (options.key && *options.key != log.key) {
    result.damage = {.message =
                         "the log has another key than the one given: " + to_string(log.key)};
    return result;
  }

  std::vector<store::Anchor> outside;
  if (options.checkpoint) {
    const auto head = merkle::open_checkpoint(log.key, *options.checkpoint);
    if (!head) {
      result.damage = {.message = "the given checkpoint " + head.error()};
      return result;
    }
    outside.push_back({.head = *head, .source = "the given checkpoint"});
  }

  Relay<Parcel> relay{4};
  auto findings = std::async(std::launch::async,
                             [&] { return closing(relay, [&] { return derive_parcels(relay); }); });
  try {
    store::Audit audit = closing(
        relay, [&] { return audit_into(relay, log, std::move(outside), options.progress); });
    result.head = audit.tally.tree.head();
    result.sealed = audit.sealed;
    result.checkpoints = audit.checkpoints;
    result.findings = findings.get();
    result.damage = worst_of(std::move(audit.damage), result.findings);
    return result;
  } catch (const store::Fault& fault) {
    return as_damage(fault);
  }
}

}  // namespace tipstaff::replay
