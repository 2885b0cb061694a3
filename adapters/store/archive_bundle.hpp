// One bundle of the archive: the records of a cut, between two full states, with the proofs that
// tie all of it to a checkpoint. See docs/log-format.md. Every failure is a Fault.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "adapters/store/audit.hpp"

namespace tipstaff::store {

/// What a bundle says of itself, and proves under the key that it names.
struct BundleHead {
  merkle::PublicKey key;
  /// The checkpoint's.
  merkle::Head tree;
  /// The cut before its own, and the number of that one's full-state record.
  std::optional<registry::Cut> opening;
  std::uint64_t opening_record = 0;
  registry::Cut cut;
  std::vector<Digest> proof;
};

/// Any of them may be empty. They hear of things before the bundle has been proved.
struct BundleVisitor {
  /// With the state before the first record, or none when that is record 1.
  std::function<void(const BundleHead&, std::string_view state)> opened;
  /// With the tally that includes the record.
  std::function<void(const Entry&, const Tally&)> record;
  /// With the state after the last record, once all the hashes have held.
  std::function<void(std::string_view state, const Tally&)> closed;
};

/// Writes and syncs the bundle that the full-state record `closing` describes, which must be sealed
/// and be for the log's oldest records. `pace` is called between records, and may throw.
void write_archive_bundle(const Reader& log, std::uint64_t closing,
                          const std::filesystem::path& file, const std::function<void()>& pace);

BundleHead read_bundle_head(const std::filesystem::path& file);

/// Holds the bundle's bytes to its hashes and proofs. It does not decode its records.
std::optional<Damage> audit_bundle(const std::filesystem::path& file, const BundleVisitor& visitor);

}  // namespace tipstaff::store
