// From recorded traffic to rules for a person to review.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernel/policy/draft.hpp"
#include "kernel/policy/policy.hpp"
#include "kernel/policy/sightings.hpp"

namespace tipstaff::policy {

struct Lesson {
  /// In the order that they must keep.
  std::vector<DraftRule> rules;
  /// A line for each thing that no rule should or can allow, with the cause.
  std::vector<std::string> left_out;
};

/// Few and narrow rules that allow what was let through, or was stopped only for want of a rule or
/// an answer. They name exact hosts, ports and methods, and never allow what a person or a rule
/// refused. What `base` allows already gets no rule.
Lesson learn(std::span<const Sighting> sightings, const Policy& base);

}  // namespace tipstaff::policy
