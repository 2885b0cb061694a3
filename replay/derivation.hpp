// Checks what records mean: their order, their causes, and that the kernel gives their results.
#pragma once

#include <cstdint>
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
  /// The first snapshot that is not what the records before it amount to.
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
};

/// Follows the recorded events rather than the derived ones, so one difference causes no others.
class Derivation {
 public:
  explicit Derivation(History start = {});

  /// Takes the next record's bytes, with what `store::decode` made of them.
  void take(std::string_view bytes, const Result<Record>& decoded);

  /// Holds the log's snapshot after the last record taken, if it has one, to that state and tree.
  void check_snapshot(const store::Reader& log, const snapshot::Tree& tree);

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  Result<void> check(std::string_view bytes, const Result<Record>& decoded);
  [[nodiscard]] Result<void> check_cause(const Record& record) const;
  void derive(const Record& record);

  History history_;
  std::uint64_t seq_;
  Instant time_;
  Findings findings_;
};

}  // namespace tipstaff::replay
