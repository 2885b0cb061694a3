// A skill's setup request as a person reads it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::skill {

struct Term {
  std::string_view label;
  /// Untrusted: the skill's author wrote it.
  std::string value;
};

/// Everything that an approval would put in force, and what screening found.
std::vector<Term> terms_of(const SkillSetup& setup);

/// Such as "2 domains, 1 credential". Empty when it needs nothing.
std::string tally_of(const SkillNeeds& needs);

}  // namespace tipstaff::skill
