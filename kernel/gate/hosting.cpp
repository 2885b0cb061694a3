// Commands that the daemon runs for a session: what they may ask for, and how many at once.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/gate/parts.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::gate {
namespace {

bool is_hosted_command(const Session& session) {
  return session.hosted && session.exec && session.by == Principal::agent;
}

}  // namespace

std::optional<Refusal> refusal_to_host(const Gate& gate, const Launch& input,
                                       const Session& session) {
  const bool by_agent = input.session.by == Principal::agent;

  // It could carry what one phase reads to the network of another.
  if (by_agent && session.hosted) {
    return Refusal{RefusalCode::forbidden, "a command that the daemon runs cannot start another"};
  }
  if (!input.command.placement) return std::nullopt;

  const Placement& placement = *input.command.placement;
  const auto policy = policy_of(gate, session);
  if (const auto mounts = policy::mounts_for(*policy, placement.mounts, placement.phase); !mounts) {
    return Refusal{RefusalCode::forbidden, mounts.error()};
  }
  if (!by_agent) return std::nullopt;

  const policy::HostingRules& rules = *policy->hosting;
  if (input.timeout <= Duration{} || input.timeout > rules.max_timeout) {
    return Refusal{RefusalCode::invalid,
                   fmt::format("a command runs for {} at most (exec.max_timeout)",
                               text::format_duration(rules.max_timeout))};
  }
  const auto running = std::ranges::count_if(
      gate.sessions, [](const auto& entry) { return is_hosted_command(entry.second); });
  if (running >= rules.max_concurrent) {
    return Refusal{
        RefusalCode::over_limit,
        fmt::format("the agent has {} commands under way (exec.max_concurrent)", running)};
  }
  return std::nullopt;
}

Verdict with_phase_question(const Standing& standing, const Command& command, Verdict verdict) {
  const auto rule = policy::phase_question(*standing.policy, command);
  if (!rule || verdict.outcome == Outcome::deny) return verdict;

  verdict.asked.push_back(Reason::ask_rule);
  if (verdict.outcome == Outcome::ask) return verdict;
  verdict.rule = rule;
  return concluded(std::move(verdict), Outcome::ask, Reason::ask_rule);
}

}  // namespace tipstaff::gate
