#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff {

struct CommandTerm {
  std::string_view label;
  /// Untrusted.
  std::string value;
};

/// All that an approval of the command covers beside its arguments.
std::vector<CommandTerm> command_terms(const Command& command);

}  // namespace tipstaff
