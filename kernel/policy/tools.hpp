// The [[tool]] tables.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernel/policy/policy.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {

struct ToolRules {
  struct Entry {
    std::string pattern;
    ToolRule rule;
  };

  std::vector<Entry> entries;
  /// Positions in `entries`, by the part of the pattern before its first "*".
  std::unordered_map<std::string, std::vector<std::size_t>> by_stem;
  std::set<std::size_t> stem_sizes;
};

/// Adds one table's rule. `file` is the policy's.
void read_tool(text::Table& table, const std::string& file, ToolRules& tools);

}  // namespace tipstaff::policy
