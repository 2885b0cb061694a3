// The part of a verification that lies before the log's own records: the bundles of its archive.
// Every failure is a Fault.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "adapters/store/archive.hpp"
#include "replay/verify.hpp"

namespace tipstaff::replay {

struct Prelude {
  /// Both stand just before the first record that the log holds.
  Derivation derivation;
  store::Tally tally;

  ArchiveSummary summary;
  /// The newest bundle that was looked for in vain.
  std::optional<registry::Cut> absent;
  /// An outside checkpoint ends among the records that were not read.
  bool anchor_unread = false;
  std::optional<store::Damage> damage;
};

/// Holds the bundles to the `outside` checkpoints that end in them, too.
Prelude read_prelude(const store::Reader& log, const std::vector<store::Anchor>& outside,
                     const VerifyOptions& options);

/// Audits the bundle and derives its records. An empty `derivation` starts from its opening state.
std::optional<store::Damage> derive_bundle(
    const std::filesystem::path& bundle, std::optional<Derivation>& derivation,
    const std::function<void(const store::Tally&, const Result<Record>&)>& visit);

}  // namespace tipstaff::replay
