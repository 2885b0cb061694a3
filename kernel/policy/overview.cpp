#include "kernel/policy/overview.hpp"

#include <fmt/core.h>

#include <array>

#include "kernel/policy/hosting.hpp"
#include "kernel/policy/network.hpp"
#include "kernel/policy/tools.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {
namespace {

std::string path_at(const PathPrefix& prefix) {
  std::string path;
  for (const std::string& segment : prefix.segments) {
    path += '/';
    for (const char c : segment) {
      path += fmt::format("%{:02x}", static_cast<unsigned char>(c));
    }
  }
  return path;
}

template <class Value>
std::vector<Value> or_unnamed(const std::vector<Value>& values) {
  return values.empty() ? std::vector<Value>(1) : values;
}

/// An earlier rule that takes this one's traffic, or null if any of it is left.
///
/// Where the rule says "any", the probes have a host, port or method that no rule can name, so that
/// only a rule which is at least as wide matches them.
const NetworkRule* overshadowing(const RuleIndex& index, const NetworkRule& rule) {
  const bool is_wildcard = rule.host.empty() || rule.host.starts_with('.');
  const Host host{is_wildcard ? "?" + rule.host : rule.host};

  const NetworkRule* earlier = nullptr;
  for (const PathPrefix& prefix : or_unnamed(rule.paths)) {
    for (const std::string& method : or_unnamed(rule.methods)) {
      for (const std::uint16_t port : or_unnamed(rule.ports)) {
        const Request probe{.method = method, .host = host, .port = port, .path = path_at(prefix)};
        earlier = index.match(probe).sure;
        if (earlier == nullptr || earlier == &rule) return nullptr;
      }
    }
  }
  return earlier;
}

void add_network(const Policy& policy, Overview& overview) {
  const RuleIndex& index = policy.network->rules;
  overview.network_rules += index.rules().size();

  for (const NetworkRule& rule : index.rules()) {
    const NetworkRule* earlier = overshadowing(index, rule);
    if (earlier == nullptr) continue;

    overview.warnings.push_back(
        fmt::format("{}:{}: this rule is never reached, because the one at line {} matches first",
                    text::printable(policy.source.path), rule.line, earlier->line));
  }
}

/// Any session can choose this phase, and put what it has read in a command's arguments.
void warn_of_open_provision(const Policy& provision, Overview& overview) {
  if (!provision.hosting->provision.any || !provision.hosting->provision.listed.empty()) return;

  const auto warn = [&](std::uint32_t line, std::string_view remedy) {
    overview.warnings.push_back(
        fmt::format(R"({}:{}: a tainted session can send data this way by asking for the )"
                    R"(provision phase; {}, or list "commands" in [provision])",
                    text::printable(provision.source.path), line, remedy));
  };
  const NetworkRules& network = *provision.network;
  if (network.default_action == RuleAction::allow) {
    warn(network.default_line.value_or(1), "allow hosts by clean_only rules");
  }
  for (const NetworkRule& rule : network.rules.rules()) {
    if (rule.action == RuleAction::allow && !rule.clean_only) warn(rule.line, "add clean_only");
  }
}

}  // namespace

Overview overview_of(const Policy& policy) {
  constexpr std::array<std::string_view, 3> actions{"allow", "deny", "ask"};

  Overview overview{
      .default_action = actions.at(static_cast<std::size_t>(policy.network->default_action)),
      .tool_rules = policy.tools->entries.size()};

  if (policy.source.text.find_first_not_of(" \t\r\n") == std::string::npos) {
    overview.warnings.push_back(
        fmt::format("{}:1: the policy is empty, so every request is a question",
                    text::printable(policy.source.path)));
  }

  for (const Policy* phase : {&policy, policy.provision.get(), policy.cleanup.get()}) {
    if (phase != nullptr) add_network(*phase, overview);
  }
  if (policy.provision) warn_of_open_provision(*policy.provision, overview);
  return overview;
}

}  // namespace tipstaff::policy
