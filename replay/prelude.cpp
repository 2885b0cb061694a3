#include "replay/prelude.hpp"

#include <algorithm>
#include <utility>

#include "adapters/store/encoding.hpp"
#include "adapters/store/full_state.hpp"

namespace tipstaff::replay {

std::optional<store::Damage> derive_bundle(
    const std::filesystem::path& bundle, std::optional<Derivation>& derivation,
    const std::function<void(const store::Tally&, const Result<Record>&)>& visit) {
  const auto opened = [&](const store::BundleHead& head, std::string_view state) {
    if (derivation) return;
    derivation.emplace(
        head.opening ? store::position_after(*head.opening, state).history : History{}, head.key);
  };
  const auto take = [&](const store::Entry& entry, const store::Tally& tally) {
    const Result<Record> record = store::decode(entry.bytes);
    derivation.value().take(entry.bytes, record);
    visit(tally, record);
  };
  const auto closed = [&](std::string_view state, const store::Tally& tally) {
    derivation.value().check_state(state, store::tree_of(tally), true);
  };
  return store::audit_bundle(bundle, {opened, take, closed});
}

Prelude read_prelude(const store::Reader& log, const std::vector<store::Anchor>& outside,
                     const VerifyOptions& options) {
  store::Position opening = store::opening_position(log);
  const std::uint64_t archived = opening.tally.size();
  Prelude prelude{.derivation = Derivation{std::move(opening.history), log.key},
                  .tally = std::move(opening.tally)};
  if (archived == 0) return prelude;

  const store::BundleChain chain =
      options.live_only ? store::BundleChain{} : store::bundles_of(log, options.archive);
  prelude.absent = chain.absent;
  prelude.summary = {
      .folder = options.archive.empty() ? store::archive_of(log.folder) : options.archive,
      .archived = archived,
      .bundles = chain.bundles.size(),
      .unread = chain.bundles.empty() ? archived : chain.bundles.front().head.cut.first - 1,
      .asked_for = !options.live_only};

  // The log's own audit meets those that end where it begins.
  prelude.anchor_unread = std::ranges::any_of(outside, [&](const store::Anchor& anchor) {
    const std::uint64_t size = anchor.head.size;
    return size > 0 && size <= prelude.summary.unread && size < archived;
  });

  const std::uint64_t total = log.last_seq();
  const auto visit = [&](const store::Tally& tally, const Result<Record>& /*record*/) {
    const std::uint64_t seq = tally.size();
    if (options.progress && seq % store::records_per_span == 0) options.progress(seq, total);
    for (const store::Anchor& anchor : outside) {
      if (anchor.head.size != seq || anchor.head == tally.tree.head()) continue;
      prelude.damage = {.first = 1,
                        .last = seq,
                        .message = "the log was rewritten within " + store::name_records(1, seq) +
                                   ": it does not match " + anchor.source};
    }
  };

  std::optional<Derivation> derivation;
  for (const store::Shelved& bundle : chain.bundles) {
    if (auto damage = derive_bundle(bundle.file, derivation, visit)) prelude.damage = damage;
    if (prelude.damage) return prelude;
  }
  if (derivation) prelude.derivation = std::move(*derivation);
  return prelude;
}

}  // namespace tipstaff::replay
