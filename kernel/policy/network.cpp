#include "kernel/policy/network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "kernel/net/request.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/spelling.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::policy {
namespace {

/// The index's size is bounded by this many entries for each rule that the limits allow.
constexpr std::size_t entries_per_rule = 20;

Result<RuleAction> parse_rule_action(std::string_view text) {
  return text::one_of<RuleAction>({"allow", "deny", "ask"})(text);
}

Result<std::string> parse_host_pattern(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return failure(fmt::format("{} {}", text::quote(text), cause));
  };
  if (text == "*") return std::string{};

  const bool below = text.starts_with("*.");
  const std::string_view name = text.substr(below ? 2 : 0);
  if (text::has_any_of(name, "/")) {
    return refuse("is not one host; leave out the scheme, and give a path in \"paths\"");
  }
  if (text::has_any_of(name, "*") || name.starts_with('.')) {
    return refuse(
        R"(is not a pattern; write "*.example.com" for subdomains, or "*" for all hosts)");
  }

  const auto host = net::parse_host(name);
  if (!host && net::parse_endpoint(name, std::nullopt)) {
    return refuse("has a port; give that in \"ports\"");
  }
  if (!host) return failure(host.error());
  if (below && net::is_address(*host)) return refuse("puts a wildcard before an address");
  return below ? "." + host->text : host->text;
}

Result<std::string> parse_rule_method(std::string_view text) {
  if (text == "*") return failure(R"("*" is not a method; leave "methods" out to cover them all)");
  if (!net::is_method(text) || text::has_any_of(text, "*|")) {
    return failure(fmt::format("{} is not one HTTP method", text::quote(text)));
  }

  std::string method = text::upper_case(text);
  if (method == "CONNECT") {
    return failure("rules judge the requests inside a tunnel, not the CONNECT that opens it");
  }
  if (method == "ALL" || method == "ANY") {
    return failure(fmt::format(R"({} is not a method; leave "methods" out to cover them all)",
                               text::quote(text)));
  }

  // Any token may be a method, but a deny rule with a misspelt one would deny nothing.
  constexpr std::array<std::string_view, 7> common{"GET",   "HEAD",   "POST",   "PUT",
                                                   "PATCH", "DELETE", "OPTIONS"};
  if (const auto guess = text::nearest(method, common); guess.edits == 1) {
    return failure(
        fmt::format("unknown method {}; did you mean \"{}\"?", text::quote(text), guess.word));
  }
  return method;
}

Result<std::string> parse_fixed_address(std::string_view text) {
  auto host = net::parse_host(text);
  if (host && net::is_address(*host)) return std::move(host->text);
  return failure(fmt::format("{} is not an IP address", text::quote(text)));
}

NetworkRule read_network_rule(text::Table& table) {
  table.require("host", R"("example.com")");
  table.require("action", R"("allow", "deny" or "ask")");
  for (const std::string_view key : {"ports", "methods", "paths"}) {
    if (!table.has_empty_list(key)) continue;
    table.refuse(key,
                 fmt::format("an empty \"{}\" could mean all or none; for all, leave it out", key));
  }

  NetworkRule rule{.line = table.line(),
                   .host = table.value("host", parse_host_pattern).value_or(""),
                   .methods = table.values("methods", parse_rule_method),
                   .paths = table.values("paths", parse_prefix),
                   .action = table.value("action", parse_rule_action).value_or(RuleAction::deny),
                   .clean_only = table.flag("clean_only").value_or(false),
                   .inspect = table.flag("inspect").value_or(true)};
  for (const std::int64_t port : table.numbers("ports", 1, 65535)) {
    rule.ports.push_back(static_cast<std::uint16_t>(port));
  }

  if (!rule.inspect && (table.has("methods") || table.has("paths"))) {
    table.refuse("inspect",
                 "with inspect = false no method or path can be seen; drop it, or drop \"methods\" "
                 "and \"paths\"");
  }

  // "/" is every path, and so is true of a connection as well.
  const auto is_root = [](const PathPrefix& path) { return path.segments.empty(); };
  if (std::ranges::any_of(rule.paths, is_root)) rule.paths.clear();
  return rule;
}

RuleIndex read_network_rules(text::Table& network, const Limits& limits) {
  std::vector<NetworkRule> rules;
  std::size_t entries = 0;
  network.tables("rule", [&](text::Table& table) {
    rules.push_back(read_network_rule(table));
    entries += RuleIndex::entries_for(rules.back());
  });

  if (const std::size_t most = entries_per_rule * limits.policy_rules; entries > most) {
    network.refuse("rule", fmt::format("the rules are over the limit of {} combinations of host, "
                                       "port, method and path",
                                       most));
    return {};
  }
  return RuleIndex{std::move(rules)};
}

std::vector<std::string> read_fixed_addresses(text::Table& table, std::string_view name) {
  if (table.has_table(name)) {
    table.refuse(name, R"(a name with dots needs quotes, as in "api.test" = "127.0.0.1")");
    return {};
  }
  if (table.has_empty_list(name)) table.refuse(name, text::quote(name) + " has no address");
  if (table.has_list(name)) return table.values(name, parse_fixed_address);

  if (auto address = table.value(name, parse_fixed_address)) return {std::move(*address)};
  return {};
}

void read_fixed_hosts(text::Table& table, NetworkRules& network) {
  for (const std::string_view name : table.keys()) {
    auto addresses = read_fixed_addresses(table, name);

    const auto host = net::parse_host(name);
    if (!host) {
      table.refuse(name, host.error());
    } else if (net::is_address(*host)) {
      table.refuse(name, R"(the name comes first, as in "api.test" = "127.0.0.1")");
    } else if (!network.fixed_hosts.emplace(*host, std::move(addresses)).second) {
      table.refuse(name, text::quote(host->text) + " is listed twice");
    }
  }
}

std::set<std::uint16_t> ports_named(const NetworkRules& network) {
  std::set<std::uint16_t> ports;
  for (const NetworkRule& rule : network.rules.rules()) {
    if (rule.action != RuleAction::deny) ports.insert(rule.ports.begin(), rule.ports.end());
  }
  for (const net::Range& range : network.allow_private) {
    if (range.port) ports.insert(*range.port);
  }
  return ports;
}

}  // namespace

void read_network(text::Table& table, const Limits& limits, Policy& policy) {
  policy.ask_timeout =
      table.value("ask_timeout", text::parse_duration).value_or(policy.ask_timeout);
  for (const auto& [path, line] : table.texts("upstream_ca")) {
    policy.authority_files.push_back({std::string{path}, line});
  }

  auto network = std::make_shared<NetworkRules>();
  if (const auto action = table.value("default", parse_rule_action)) {
    network->default_action = *action;
    network->default_line = table.line("default");
  }
  network->allow_private = table.values("allow_private", net::parse_range);
  table.table("hosts", [&](text::Table& hosts) { read_fixed_hosts(hosts, *network); });
  network->rules = read_network_rules(table, limits);

  policy.ports = ports_named(*network);
  policy.network = std::move(network);
}

}  // namespace tipstaff::policy
