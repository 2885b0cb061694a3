// The recorded inputs, run through the kernel under another policy.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "replay/range.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::replay {

/// What became of one attempt.
struct Fate {
  /// Whether it was ever held or parked.
  bool asked = false;
  /// Every reason for which it needed consent.
  std::set<Reason> reasons;
  Verdict last;

  [[nodiscard]] bool passed() const { return last.outcome == Outcome::allow; }

  /// What the policy made of it, whatever a person said then or had said before.
  [[nodiscard]] Outcome stance() const;
};

struct Change {
  /// Of the attempt's first record.
  std::uint64_t seq = 0;
  Instant time;
  AgentName agent;
  SessionId session;
  Action action;
  Fate recorded;
  Fate supposed;

  /// It passes where it did not, or meets a lower bar: a question instead of a denial, no
  /// question at all, or one for fewer reasons.
  [[nodiscard]] bool looser() const;
};

struct WhatIf {
  std::uint64_t attempts = 0;
  /// In the order of the attempts.
  std::vector<Change> changes;
  std::uint64_t prompts_saved = 0;
  std::uint64_t prompts_added = 0;

  /// Delegates that a limit refused, and that would have opened. Nobody knows what they would have
  /// done.
  std::uint64_t delegates_admitted = 0;
  /// Attempts that were not simply allowed, and whose session would not exist.
  std::uint64_t unjudged = 0;

  [[nodiscard]] std::size_t looser() const;
  [[nodiscard]] bool may_be_looser() const { return looser() + delegates_admitted + unjudged > 0; }
};

/// `policy`, which must compile, stands in for every policy of `agent`, or of all agents when that
/// is empty. The run starts where the log does whatever the range, to carry the state forward.
WhatIf what_if(const store::Reader& log, const PolicySource& policy, const std::string& agent,
               Range range, const Progress& progress);

std::string to_text(const WhatIf& result);
std::string to_json(const WhatIf& result);

}  // namespace tipstaff::replay
