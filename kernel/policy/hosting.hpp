// What a policy says about commands that the daemon runs: [exec], [[mount]], [provision] and
// [cleanup].
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/policy/policy.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::policy {

constexpr std::string_view workspace_inside = "/workspace";
constexpr std::string_view scratch_inside = "/workspace/scratch";

struct MountRule {
  std::string name;
  /// As written.
  std::string path;
  bool write = false;
  bool is_private = true;
};

/// The commands that may use a phase's own network rules without a person's answer.
struct PhaseCommands {
  bool any = false;
  std::vector<std::vector<std::string>> listed;
  std::uint32_t line = 0;
};

struct HostingRules {
  std::uint32_t max_concurrent = 8;
  std::uint32_t max_sandboxes = 32;
  Duration max_timeout = std::chrono::hours{1};
  std::vector<MountRule> mounts;
  PhaseCommands provision{.any = true};
  PhaseCommands cleanup{.any = true};
};

/// Comes last, because each phase gets a copy of the rest of the policy.
void read_hosting(text::Table& top, const Limits& limits, Policy& policy);

/// The policy as it binds a command of that phase.
std::shared_ptr<const Policy> in_phase(std::shared_ptr<const Policy> policy, SandboxPhase phase);

/// The mounts that a command gets, the workspace first. It fails for a name that is not there.
Result<std::vector<MountRule>> mounts_for(const Policy& policy,
                                          const std::vector<std::string>& asked,
                                          SandboxPhase phase);

/// Where a sandbox sees the mount.
std::string place_of(const MountRule& mount);

/// Whether the command is given anything private, beside what is in a workspace that is `watched`.
bool sees_private(const Policy& policy, const Placement& placement, bool watched);

/// The line that wants a person asked before the command gets its phase's network, if one does.
std::optional<RuleRef> phase_question(const Policy& policy, const Command& command);

}  // namespace tipstaff::policy
