// A policy as a whole, for a person who reviews it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/policy/policy.hpp"

namespace tipstaff::policy {

struct Overview {
  /// "allow", "deny" or "ask".
  std::string_view default_action;
  std::size_t network_rules = 0;
  std::size_t tool_rules = 0;
  /// "FILE:LINE: cause" for what is valid but probably not meant, such as a rule never reached.
  std::vector<std::string> warnings;
};

Overview overview_of(const Policy& policy);

}  // namespace tipstaff::policy
