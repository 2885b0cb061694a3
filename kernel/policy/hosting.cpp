#include "kernel/policy/hosting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/policy/network.hpp"
#include "kernel/policy/sandbox.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::policy {
namespace {

constexpr std::string_view workspace_mount = "workspace";
constexpr std::size_t longest_mount_name = 64;
constexpr std::int64_t most_at_once = 1000;

bool is_always_read_only(std::string_view name) {
  return name == "agent" || name == "user";
}

Result<std::string> parse_mount_name(std::string_view text) {
  const auto in_name = [](char c) { return text::is_alphanumeric(c) || c == '-' || c == '_'; };
  if (text.empty() || text.size() > longest_mount_name || !std::ranges::all_of(text, in_name)) {
    return failure(
        fmt::format("{} is not a mount's name; use letters, digits, - and _", text::quote(text)));
  }
  if (text == "scratch") return failure(R"(each sandbox has a "scratch" of its own)");
  return std::string{text};
}

void read_mount(text::Table& table, const SandboxRules& sandbox, std::vector<MountRule>& mounts) {
  table.require("name", R"("workspace")");
  table.require("path", R"("~/project")");

  MountRule mount{.name = table.value("name", parse_mount_name).value_or(""),
                  .path = table.value("path", parse_sandbox_path).value_or("")};
  const bool is_workspace = mount.name == workspace_mount;
  mount.write = table.flag("write").value_or(is_workspace);
  mount.is_private =
      table.flag("private").value_or(!is_workspace || !sandbox.private_paths.empty());

  if (mount.write && is_always_read_only(mount.name)) {
    table.refuse("write", fmt::format(R"("{}" is always read-only)", mount.name));
  }
  if (!mount.name.empty() && std::ranges::count(mounts, mount.name, &MountRule::name) > 0) {
    table.refuse("name", fmt::format(R"(there are two mounts named "{}")", mount.name));
  }
  mounts.insert(is_workspace ? mounts.begin() : mounts.end(), std::move(mount));
}

void read_exec_limits(text::Table& table, HostingRules& rules) {
  for (auto [key, count] : {std::pair{"max_concurrent", &rules.max_concurrent},
                            std::pair{"max_sandboxes", &rules.max_sandboxes}}) {
    *count = static_cast<std::uint32_t>(table.number(key, 0, most_at_once).value_or(*count));
  }
  rules.max_timeout = table.value("max_timeout", text::parse_duration).value_or(rules.max_timeout);
}

Result<std::vector<std::string>> parse_phase_command(std::string_view line) {
  if (text::has_any_of(line, "\"'\\") || (line != "*" && text::has_any_of(line, "*"))) {
    return failure(fmt::format(R"({} is matched word for word, so it takes no quotes or patterns; )"
                               R"("*" alone is every command)",
                               text::quote(line)));
  }

  std::vector<std::string> words;
  for (std::size_t at = line.find_first_not_of(' '); at != std::string_view::npos;) {
    const std::size_t end = line.find(' ', at);
    words.emplace_back(line.substr(at, end - at));
    at = line.find_first_not_of(' ', end);
  }
  if (words.empty()) return failure("a command cannot be empty");
  return words;
}

/// The policy with the phase's own network rules. Null when it has none.
std::shared_ptr<const Policy> read_phase(text::Table& table, const Limits& limits,
                                         const Policy& policy, PhaseCommands& commands) {
  commands.listed = table.values("commands", parse_phase_command);
  commands.line = table.line("commands");
  if (table.has("commands")) {
    commands.any = std::ranges::count(commands.listed, std::vector<std::string>{"*"}) > 0;
  }

  std::shared_ptr<Policy> phase;
  table.table("network", [&](text::Table& network) {
    phase = std::make_shared<Policy>(policy);
    read_network(network, limits, *phase);
    if (network.has("upstream_ca")) {
      network.refuse("upstream_ca", "the upstream_ca of [network] serves every phase");
    }
  });
  return phase;
}

}  // namespace

void read_hosting(text::Table& top, const Limits& limits, Policy& policy) {
  const auto rules = std::make_shared<HostingRules>();
  policy.hosting = rules;
  top.table("exec", [&](text::Table& table) { read_exec_limits(table, *rules); });
  top.tables("mount",
             [&](text::Table& table) { read_mount(table, policy.sandbox, rules->mounts); });

  std::shared_ptr<const Policy> provision;
  top.table("provision", [&](text::Table& table) {
    provision = read_phase(table, limits, policy, rules->provision);
  });

  std::shared_ptr<const Policy> cleanup;
  top.table("cleanup", [&](text::Table& table) {
    // It has the private mounts, so its network is not for whatever a session calls cleaning up.
    rules->cleanup.any = !table.has("network");
    cleanup = read_phase(table, limits, policy, rules->cleanup);
  });

  policy.provision = std::move(provision);
  policy.cleanup = std::move(cleanup);
}

std::shared_ptr<const Policy> in_phase(std::shared_ptr<const Policy> policy, SandboxPhase phase) {
  if (!policy || phase == SandboxPhase::run) return policy;
  const auto& own = phase == SandboxPhase::provision ? policy->provision : policy->cleanup;
  return own ? own : policy;
}

Result<std::vector<MountRule>> mounts_for(const Policy& policy,
                                          const std::vector<std::string>& asked,
                                          SandboxPhase phase) {
  const std::vector<MountRule>& named = policy.hosting->mounts;
  for (const std::string& name : asked) {
    if (std::ranges::count(named, name, &MountRule::name) > 0) continue;
    return failure(fmt::format("the policy has no [[mount]] named {}", text::quote(name)));
  }

  std::vector<MountRule> mounts;
  for (const MountRule& mount : named) {
    const bool wanted = mount.name == workspace_mount || is_always_read_only(mount.name) ||
                        std::ranges::count(asked, mount.name) > 0;
    if (wanted && (!mount.is_private || phase != SandboxPhase::provision)) mounts.push_back(mount);
  }
  return mounts;
}

std::string place_of(const MountRule& mount) {
  if (mount.name == workspace_mount) return std::string{workspace_inside};
  return fmt::format("{}/{}", workspace_inside, mount.name);
}

bool sees_private(const Policy& policy, const Placement& placement, bool watched) {
  if (placement.phase == SandboxPhase::provision) return false;

  const SandboxRules& rules = policy.sandbox;
  const bool shares_more = !rules.read.empty() || !rules.write.empty();
  const auto mounts = mounts_for(policy, placement.mounts, placement.phase);
  const auto is_unwatched_private = [watched](const MountRule& mount) {
    return mount.is_private && (!watched || mount.name != workspace_mount);
  };
  return !mounts || std::ranges::any_of(*mounts, is_unwatched_private) ||
         (shares_more && !watched && !rules.private_paths.empty());
}

std::optional<RuleRef> phase_question(const Policy& policy, const Command& command) {
  if (!command.placement || command.placement->phase == SandboxPhase::run) return std::nullopt;
  const Placement& placement = *command.placement;
  const PhaseCommands& commands = placement.phase == SandboxPhase::provision
                                      ? policy.hosting->provision
                                      : policy.hosting->cleanup;

  // Another PATH or folder would make another program of the same words.
  const bool is_plain = placement.environment.empty() && placement.folder == workspace_inside;
  if (commands.any || (is_plain && std::ranges::count(commands.listed, command.arguments) > 0)) {
    return std::nullopt;
  }
  return RuleRef{policy.source.path, commands.line};
}

}  // namespace tipstaff::policy
