// Whether a log is whole, and whether the kernel gives every result in it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/merkle/checkpoint.hpp"
#include "replay/derivation.hpp"
#include "replay/range.hpp"

namespace tipstaff::replay {

/// The numbers are the exit statuses. 1 is for a log that could not be checked.
enum class Integrity : std::uint8_t { intact = 0, tampered = 2, truncated = 3, diverged = 4 };

std::string_view name_of(Integrity integrity);

struct VerifyOptions {
  /// The key that the log must have. Otherwise the one in its folder is believed.
  std::optional<merkle::PublicKey> key;
  /// A checkpoint that was kept elsewhere.
  std::optional<std::string> checkpoint;
  Progress progress;
  /// Believe the full state at which the log begins, and read no bundle.
  bool live_only = false;
  /// Where to look for bundles first.
  std::filesystem::path archive;
};

/// What became of the records that the log no longer holds.
struct ArchiveSummary {
  std::string folder;
  std::uint64_t archived = 0;
  /// How many bundles were verified.
  std::uint64_t bundles = 0;
  /// The records up to this one were not read: they were discarded, or nobody asked for them.
  std::uint64_t unread = 0;
  bool asked_for = false;
};

struct Verification {
  std::optional<merkle::PublicKey> key;
  /// Over the records that were read.
  merkle::Head head;
  /// The last record under a signature.
  std::uint64_t sealed = 0;
  std::uint64_t checkpoints = 0;
  std::optional<store::Damage> damage;
  Findings findings;
  /// For a bundle: the records that it holds.
  std::optional<Range> part;
  ArchiveSummary archive;

  [[nodiscard]] Integrity integrity() const;
};

/// The trees that the options demand of a log with this key, or how the key already fails them.
tl::expected<std::vector<store::Anchor>, store::Damage> anchors_for(const merkle::PublicKey& key,
                                                                    const VerifyOptions& options);

/// Fails only when there is no log to check, or no access to it. Damage is a result.
Result<Verification> verify(const std::filesystem::path& folder, const VerifyOptions& options = {});
Result<Verification> verify(const store::Reader& log, const VerifyOptions& options = {});

/// One bundle of the archive, by itself. `show` sees each record before it is proved.
Result<Verification> verify_archived(const std::filesystem::path& bundle,
                                     const VerifyOptions& options,
                                     const std::function<void(const Record&)>& show = {});

/// Lines for a terminal, the first of which is the conclusion.
std::string to_text(const Verification& verification);
std::string to_json(const Verification& verification);

}  // namespace tipstaff::replay
