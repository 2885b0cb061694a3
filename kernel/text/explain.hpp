// Verdicts in words. Wording is derived and never recorded.
#pragma once

#include <string>

#include "schemas/terms.values.hpp"

namespace tipstaff::text {

struct Explanation {
  /// The rule with its file and line, the taint, and how the question ended. May be several lines.
  std::string why;
  /// What the reader can do about it. Empty for an allowed action.
  std::string next;
};

Explanation explain(const Verdict& verdict);

/// Why a person is being asked.
std::string explain(const Question& question);

/// The whole message for a client or a terminal, ending in a newline:
///
///     tipstaff: denied POST https://paste.test/new
///       why
///       next
std::string report(const Action& action, const Verdict& verdict);

}  // namespace tipstaff::text
