// Checks what records mean: their order, their causes, and that the kernel gives their results.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/store/audit.hpp"
#include "adapters/store/snapshot.hpp"

namespace tipstaff::replay {

/// A record whose result today's kernel does not give.
struct Difference {
  Record recorded;
  /// Or why the kernel could not take the step.
  Result<Transition> derived;
};

struct Differences {
  /// Only this many are kept, so that memory does not grow with the log.
  static constexpr std::size_t listed = 100;

  std::uint64_t count = 0;
  std::vector<Difference> first;
};

struct Findings {
  /// The first record that no daemon can have written, whatever its rules.
  std::optional<store::Damage> disorder;
  /// The first snapshot or full state that is not what the records before it amount to.
  std::optional<store::Damage> false_snapshot;
  /// Under today's rules, where there must be none.
  Differences divergences;
  /// Under other rules, where they are to be expected.
  Differences differences;
  std::uint64_t derived = 0;
  std::uint64_t under_other_rules = 0;
  /// The first record of a newer schema. The state is unknown from there on.
  std::optional<std::uint64_t> unreadable_from;
  /// The last record that differs under other rules, or is unreadable. Only a signature can vouch
  /// for such a record, since anybody can write those excuses.
  std::uint64_t last_excused = 0;
  /// Full states that were made under other rules, and are not what today's make of the records.
  std::uint64_t other_states = 0;
  /// The bundles up to this record may have been deleted, by the log's own account.
  std::uint64_t discarded = 0;
};

/// Follows the recorded events rather than the derived ones, so one difference causes no others.
class Derivation {
 public:
  /// Given the log's key, it also checks the records about the archive. It must then be shown every
  /// full state, when it gets there.
  explicit Derivation(History start = {}, std::optional<merkle::PublicKey> key = {});

  /// Takes the next record's bytes, with what `store::decode` made of them.
  void take(std::string_view bytes, const Result<Record>& decoded);

  /// Holds the log's snapshot after the last record taken, if it has one, to that state and tree.
  void check_snapshot(const store::Reader& log, const snapshot::Tree& tree);

  /// The same for a full state. One that is `attested` is what the daemon went on from, so it is
  /// taken over even where other rules made it differently.
  void check_state(std::string_view bytes, const snapshot::Tree& tree, bool attested);

  /// The last record taken.
  [[nodiscard]] std::uint64_t seq() const { return seq_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  Result<void> check(std::string_view bytes, const Result<Record>& decoded);
  [[nodiscard]] Result<void> check_cause(const Record& record) const;
  Result<void> check_retention(const Record& record);
  void derive(const Record& record);

  History history_;
  std::uint64_t seq_;
  Instant time_;
  std::optional<merkle::PublicKey> key_;
  std::uint64_t start_;
  /// The digests of the full states, by the record that each follows.
  std::map<std::uint64_t, Digest> states_;
  Findings findings_;
};

}  // namespace tipstaff::replay
