// The [network] table.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "kernel/net/address.hpp"
#include "kernel/policy/policy.hpp"
#include "kernel/policy/rule_index.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {

struct NetworkRules {
  RuleAction default_action = RuleAction::ask;
  /// Empty when the policy does not set a default.
  std::optional<std::uint32_t> default_line;
  std::vector<net::Range> allow_private;
  std::map<Host, std::vector<std::string>> fixed_hosts;
  RuleIndex rules;
};

/// Allowed where no rule of the policy matches.
struct SkillDomains {
  /// A rule's `line` is the position of its skill in `files`.
  RuleIndex rules;
  std::vector<std::string> files;
};

void read_network(text::Table& table, const Limits& limits, Policy& policy);

}  // namespace tipstaff::policy
