// Policies and verdicts in a few words.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernel/net/request.hpp"
#include "kernel/policy/egress.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {

inline std::shared_ptr<const policy::Policy> compiled(const std::string& text) {
  const auto result = policy::compile({.path = "p.toml", .text = text});
  if (!result) FAIL(result.error());
  return result.value();
}

/// One line for each rule, so that a verdict's line is the rule's number.
inline std::shared_ptr<const policy::Policy> with_rules(const std::string& default_action,
                                                        const std::vector<std::string>& rules) {
  std::string text = "network.rule = [";
  for (const std::string& rule : rules) {
    text += "{" + rule + "},\n";
  }
  return compiled(text + "]\nnetwork.default = '" + default_action + "'");
}

/// "allowRule:2" or "defaultAsk".
inline std::string brief(const Verdict& verdict) {
  std::string reason{name_of(verdict.reason)};
  if (reason.starts_with("default") || !verdict.rule) return reason;
  return reason + ":" + std::to_string(verdict.rule->line);
}

inline std::string judged(const policy::Policy& policy, const std::string& method,
                          const std::string& url, const std::optional<Taint>& taint = {}) {
  return brief(policy::assess(policy, net::parse_url(method, url).value(), taint));
}

}  // namespace tipstaff::test
