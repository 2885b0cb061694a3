// Commands that the daemon runs for a session: what they may ask for, in what order, and how many
// at once.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::gate {
namespace {

bool is_hosted_command(const Session& session) {
  return session.hosted && session.exec && session.by == Principal::agent;
}

int order_of(SandboxPhase phase) {
  if (phase == SandboxPhase::provision) return 0;
  return phase == SandboxPhase::run ? 1 : 2;
}

// What one phase can read must not be within reach of another's network.
std::optional<Refusal> refusal_to_enter(const Gate& gate, const std::string& sandbox,
                                        SandboxPhase phase) {
  const auto found = gate.sandboxes.find(sandbox);
  if (found == gate.sandboxes.end() || found->second.phase == phase) return std::nullopt;

  const SandboxPhase present = found->second.phase;
  if (order_of(phase) < order_of(present)) {
    return Refusal{RefusalCode::conflict,
                   fmt::format("the sandbox is in its {} phase, and cannot go back to {}",
                               name_of(present), name_of(phase))};
  }
  const auto is_in_it = [&](const auto& entry) { return entry.second.sandbox == sandbox; };
  if (std::ranges::none_of(gate.sessions, is_in_it)) return std::nullopt;
  return unfinished_phase(present);
}

}  // namespace

Refusal unfinished_phase(SandboxPhase phase) {
  return {RefusalCode::conflict,
          fmt::format("a command of the {} phase has not ended yet", name_of(phase))};
}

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
  if (auto refusal = refusal_to_enter(gate, input.sandbox, placement.phase)) return refusal;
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

void enter_phase(const Gate& gate, const Session& command, Step& step) {
  if (command.sandbox.empty()) return;
  const auto found = gate.sandboxes.find(command.sandbox);
  if (found != gate.sandboxes.end() && found->second.phase == command.phase) return;
  step.record(PhaseEntered{{command.sandbox, command.phase, command.parent}});
}

void on(const Gate& gate, const CloseSandbox& input, Step& step) {
  if (gate.sandboxes.contains(input.sandbox)) step.record(SandboxClosed{input.sandbox});
}

void apply(Gate& gate, const SandboxEvent& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const PhaseEntered& entered) {
                   gate.sandboxes[entered.sandbox.id] = entered.sandbox;
                 },
                 [&](const SandboxClosed& closed) { gate.sandboxes.erase(closed.sandbox); },
             },
             event);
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
