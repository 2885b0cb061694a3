#include "kernel/policy/policy.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernel/base/sha256.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/policy/network.hpp"
#include "kernel/policy/sandbox.hpp"
#include "kernel/policy/tools.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {
namespace {

constexpr std::int64_t largest_count = 1000;

void read_count(text::Table& table, std::string_view key, std::uint32_t& count) {
  count = static_cast<std::uint32_t>(table.number(key, 0, largest_count).value_or(count));
}

void read_approvals(text::Table& table, ApprovalRules& rules) {
  rules.enabled = table.flag("enabled").value_or(rules.enabled);
  rules.timeout = table.value("timeout", text::parse_duration).value_or(rules.timeout);
  rules.parked_timeout =
      table.value("parked_timeout", text::parse_duration).value_or(rules.parked_timeout);
  read_count(table, "max_resumes", rules.max_resumes);
}

void read_content(text::Table& table, ContentRules& rules) {
  const auto parse_result = text::one_of<ScanResult>({"pass", "flag", "block"});
  rules.injection = table.value("injection", parse_result).value_or(rules.injection);
  rules.secrets = table.value("secrets", parse_result).value_or(rules.secrets);
  rules.personal = table.value("personal", parse_result).value_or(rules.personal);
}

void read_policy(text::Table& top, const Limits& limits, Policy& policy) {
  const auto parse_profile = text::one_of<Profile>({"paranoid", "balanced", "yolo"});
  policy.profile = top.value("profile", parse_profile).value_or(policy.profile);

  policy.network = std::make_shared<NetworkRules>();
  top.table("network", [&](text::Table& table) { read_network(table, limits, policy); });

  auto tools = std::make_shared<ToolRules>();
  top.tables("tool", [&](text::Table& table) { read_tool(table, policy.source.path, *tools); });
  policy.tools = std::move(tools);

  top.table("sandbox", [&](text::Table& table) { policy.sandbox = read_sandbox(table); });
  top.table("approvals", [&](text::Table& table) { read_approvals(table, policy.approvals); });
  top.table("content", [&](text::Table& table) { read_content(table, policy.content); });
  top.table("delegation", [&](text::Table& table) {
    read_count(table, "max_depth", policy.delegation.max_depth);
    read_count(table, "max_concurrent", policy.delegation.max_concurrent);
  });
  read_hosting(top, limits, policy);

  const std::size_t count = policy.network->rules.rules().size() + policy.tools->entries.size();
  if (count > limits.policy_rules) {
    top.refuse("network", fmt::format("{} rules are over the limit of {} (limits.policy_rules)",
                                      count, limits.policy_rules));
  }
}

}  // namespace

Result<std::shared_ptr<const Policy>> compile(PolicySource source, const Limits& limits) {
  const std::string file = source.path.empty() ? "policy" : source.path;
  if (source.text.size() > limits.policy_size) {
    return failure(
        fmt::format("{}:1: the policy is over the limit of {} bytes (limits.policy_size)",
                    text::printable(file), limits.policy_size));
  }

  auto policy = std::make_shared<Policy>();
  policy->source = std::move(source);

  const auto read = text::read_toml(file, policy->source.text,
                                    [&](text::Table& top) { read_policy(top, limits, *policy); });
  if (!read) return failure(read.error());
  return policy;
}

Digest digest_of(const PolicySource& source) {
  // Each part is hashed by itself, so that no two sources join into the same bytes.
  std::string parts;
  const auto add = [&parts](std::string_view part) { parts += bytes_of(sha256(part)); };

  add(source.path);
  add(source.text);
  for (const Authority& authority : source.authorities) {
    add(authority.path);
    add(authority.pem);
  }
  return sha256(parts);
}

}  // namespace tipstaff::policy
