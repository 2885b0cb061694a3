// The recorded inputs, run through the kernel under another policy.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "replay/range.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::replay {

/// What became of one attempt.
struct Fate {
  /// Whether it was ever held or parked.
  bool asked = false;
  Verdict last;

  [[nodiscard]] bool passed() const { return last.outcome == Outcome::allow; }

  /// What the policy made of it, whatever a person then said.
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

  /// It passes where it did not, or meets a lower bar: a question instead of a denial, or no
  /// question at all.
  [[nodiscard]] bool looser() const;
};

struct WhatIf {
  std::uint64_t attempts = 0;
  /// In the order of the attempts.
  std::vector<Change> changes;
  std::uint64_t prompts_saved = 0;
  std::uint64_t prompts_added = 0;

  [[nodiscard]] std::size_t looser() const;
};

/// `policy`, which must compile, stands in for every policy of `agent`, or of all agents when that
/// is empty. The run starts at the first record whatever the range, to carry the state forward.
WhatIf what_if(const store::Reader& log, const PolicySource& policy, const std::string& agent,
               Range range, const Progress& progress);

std::string to_text(const WhatIf& result);
std::string to_json(const WhatIf& result);

}  // namespace tipstaff::replay
