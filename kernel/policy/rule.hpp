#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernel/policy/path.hpp"

namespace tipstaff::policy {

enum class RuleAction : std::uint8_t { allow, deny, ask };

/// A [[network.rule]]. An empty list stands for "any".
struct NetworkRule {
  std::uint32_t line = 0;
  /// A canonical host, "." and a name for everything below that name, or empty for every host.
  std::string host;
  std::vector<std::uint16_t> ports;
  /// In upper case.
  std::vector<std::string> methods;
  std::vector<PathPrefix> paths;
  RuleAction action = RuleAction::deny;
  bool clean_only = false;
  bool inspect = true;
};

}  // namespace tipstaff::policy
