#include "kernel/policy/tools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {
namespace {

enum class Leg : std::uint8_t { private_data, untrusted, sink };

Result<std::string> parse_tool_pattern(std::string_view text) {
  if (text.empty()) return failure("the name is empty");

  // Taken literally, another pattern language's syntax would make a rule that never matches.
  const auto* stray = std::ranges::find_if(text, [](char c) {
    return text::is_control(c) || text::has_any_of({&c, 1}, "?[]{}()|^$\\, ");
  });
  if (stray != text.end()) {
    return failure(
        fmt::format("{} has {} in it; give one tool's name, where the only wildcard is *",
                    text::quote(text), text::quote({stray, 1})));
  }
  return std::string{text};
}

bool glob_matches(std::string_view pattern, std::string_view name) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);

  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return name.ends_with(pattern);

    const std::size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
  }
}

}  // namespace

void read_tool(text::Table& table, const std::string& file, ToolRules& tools) {
  table.require("name", R"("send_*")");
  std::string pattern = table.value("name", parse_tool_pattern).value_or("");

  ToolRule rule{.rule = RuleRef{file, table.line()}};
  rule.risk =
      table.value("risk", text::one_of<Risk>({"low", "medium", "high"})).value_or(rule.risk);
  rule.floor = table.flag("floor").value_or(false);
  rule.sensitive = table.flag("sensitive").value_or(false);

  const auto legs = table.values("legs", text::one_of<Leg>({"private", "untrusted", "sink"}));
  const auto has = [&legs](Leg leg) { return std::ranges::count(legs, leg) > 0; };
  rule.legs = {has(Leg::private_data), has(Leg::untrusted), has(Leg::sink)};

  const std::string stem = pattern.substr(0, pattern.find('*'));
  tools.stem_sizes.insert(stem.size());
  tools.by_stem[stem].push_back(tools.entries.size());
  tools.entries.push_back({std::move(pattern), std::move(rule)});
}

ToolRule tool_rule(const Policy& policy, std::string_view name) {
  const ToolRules& tools = *policy.tools;

  std::size_t first = tools.entries.size();
  for (const std::size_t size : tools.stem_sizes) {
    if (size > name.size()) break;
    const auto candidates = tools.by_stem.find(std::string{name.substr(0, size)});
    if (candidates == tools.by_stem.end()) continue;

    for (const std::size_t position : candidates->second) {
      if (position >= first) break;
      if (glob_matches(tools.entries[position].pattern, name)) first = position;
    }
  }
  return first < tools.entries.size() ? tools.entries[first].rule : ToolRule{};
}

}  // namespace tipstaff::policy
