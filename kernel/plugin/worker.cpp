#include "kernel/plugin/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "kernel/action/canonical_json.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/policy/network.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::plugin {
namespace {

using policy::NetworkRule;

/// None of the texts needs an escape.
template <class Items, class Spell>
std::string toml_list(std::string_view key, const Items& items, Spell spell) {
  std::string list;
  for (const auto& item : items) {
    list += fmt::format(R"({}"{}")", list.empty() ? "" : ", ", std::invoke(spell, item));
  }
  return list.empty() ? "" : fmt::format("{} = [{}]\n", key, list);
}

std::string spell_range(const net::Range& range) {
  constexpr int mapped_prefix = 96;
  const std::string base = net::to_string(range.base);
  const int prefix = range.prefix - (base.find(':') == std::string::npos ? mapped_prefix : 0);
  return fmt::format("{}/{}{}", base, prefix, range.port ? fmt::format(":{}", *range.port) : "");
}

std::string spell_prefix(const policy::PathPrefix& prefix) {
  std::string path;
  for (const std::string& segment : prefix.segments) {
    path += "/" + content::percent_encoded(segment);
  }
  return path;
}

bool applies_to(const NetworkRule& rule, const net::Endpoint& endpoint) {
  const std::string& host = endpoint.host.text;
  return (rule.host.empty() || rule.host == host ||
          (rule.host.starts_with('.') && host.ends_with(rule.host))) &&
         (rule.ports.empty() || std::ranges::count(rule.ports, endpoint.port) > 0);
}

std::string narrowed_rule(const NetworkRule& rule, const net::Endpoint& endpoint) {
  constexpr std::array<std::string_view, 3> actions{"allow", "deny", "ask"};
  return fmt::format(
      "\n[[network.rule]]\nhost = \"{}\"\nports = [{}]\n{}{}action = \"{}\"\n{}{}",
      endpoint.host.text, endpoint.port, toml_list("methods", rule.methods, std::identity{}),
      toml_list("paths", rule.paths, spell_prefix),
      actions.at(static_cast<std::size_t>(rule.action)),
      rule.clean_only ? "clean_only = true\n" : "", rule.inspect ? "" : "inspect = false\n");
}

std::string network_table(const Manifest& manifest, const policy::Policy& caller) {
  const policy::NetworkRules& network = *caller.network;
  std::string text =
      fmt::format("[network]\ndefault = \"deny\"\nask_timeout = \"{}\"\n{}\n[network.hosts]\n",
                  text::format_duration(caller.ask_timeout),
                  toml_list("allow_private", network.allow_private, spell_range));

  for (const auto& [host, addresses] : network.fixed_hosts) {
    if (std::ranges::count(manifest.network, host, &net::Endpoint::host) == 0) continue;
    text += toml_list('"' + host.text + '"', addresses, std::identity{});
  }
  for (const net::Endpoint& endpoint : manifest.network) {
    for (const NetworkRule& rule : network.rules.rules()) {
      if (applies_to(rule, endpoint)) text += narrowed_rule(rule, endpoint);
    }
    text += narrowed_rule({.action = policy::RuleAction::allow}, endpoint);
  }
  return text;
}

std::string confinement(const Resources& limits, const std::vector<std::string>& read_only) {
  std::vector<std::string> quoted(read_only.size());
  std::ranges::transform(read_only, quoted.begin(),
                         [](const std::string& path) { return json_string(path); });
  return fmt::format("memory = \"{}MiB\"\ncpus = {}\npids = {}\nread = [{}]\n",
                     limits.memory / mebibyte, limits.cpus, limits.pids, fmt::join(quoted, ", "));
}

}  // namespace

std::vector<std::string> interpreter_for(std::string_view main) {
  if (main.ends_with(".py")) return {"python3", "-BEs"};
  if (main.ends_with(".js") || main.ends_with(".mjs") || main.ends_with(".cjs")) return {"node"};
  if (main.ends_with(".sh")) return {"/bin/sh"};
  return {};
}

Traits traits_of(const Manifest& manifest, const policy::Policy& caller) {
  const bool has_files = manifest.filesystem != Filesystem::none;
  return {.reads_private = has_files && !caller.sandbox.private_paths.empty(),
          .reads_untrusted = true,
          .sink = !manifest.network.empty(),
          .foreign = has_files || !manifest.network.empty()};
}

PolicySource worker_policy(const Manifest& manifest, const policy::Policy& caller,
                           const std::vector<std::string>& read_only) {
  // The call raised the private leg if it had to, and the worker inherits that.
  std::string text = fmt::format(
      "[sandbox]\nprivate = []\n{}{}\n[approvals]\nenabled = {}\nparked_timeout = \"{}\"\n\n{}",
      confinement(caller.sandbox.limits, read_only),
      toml_list("secrets", manifest.credentials, &SecretName::text), caller.approvals.enabled,
      text::format_duration(caller.approvals.parked_timeout), network_table(manifest, caller));
  return {.path = "/plugin/" + manifest.name,
          .text = std::move(text),
          .authorities = caller.source.authorities};
}

}  // namespace tipstaff::plugin
