#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <unordered_map>

#include "replay/what_if.hpp"

namespace tipstaff::replay {

/// Follows each attempt through two histories, and keeps those that end differently.
class Comparison {
 public:
  /// Only the attempts and questions that begin in the range are counted.
  explicit Comparison(Range range) : range_{range} {}

  /// A record of the log. Call it before `supposed` sees what comes of the same input.
  void recorded(const Record& record);
  void supposed(const Record& record);

  /// The attempt's latest verdict under the other policy. Null when it has none, or is over.
  [[nodiscard]] const Verdict* supposed_verdict(const Record& about,
                                                const AttemptId& attempt) const;

  /// Nothing more will be said about the attempt.
  void close(const Record& about, const AttemptId& attempt);

  /// The last recorded refusal of a delegate would not have happened.
  void admit_delegate();

  WhatIf finish() &&;

 private:
  struct Attempt {
    Change change;
    bool has_supposed = false;
    /// Its latest verdict, or the latest deadline that one had.
    Instant quiet_after;
  };

  void begin(const Record& record);
  void note_verdicts(const Record& record, bool is_recorded);
  void note_questions(const Record& record, std::set<std::string>& questions) const;
  void conclude(Attempt& attempt);
  void sweep(Instant now);

  Range range_;
  std::uint64_t seq_ = 0;
  std::unordered_map<std::string, Attempt> open_;
  std::set<std::string> recorded_questions_;
  std::set<std::string> supposed_questions_;
  WhatIf result_;
};

}  // namespace tipstaff::replay
