// Tool calls: floors, risk, the lethal trifecta and the taint budget.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/content/canary.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/policy/offer.hpp"
#include "kernel/tool/floors.hpp"

namespace tipstaff::gate {
namespace {

using tool::Floor;

/// All that is known about a tool. Each of the three sources can only tighten.
struct ToolProfile {
  Floor floor = Floor::none;
  bool high_risk = false;
  policy::Legs legs;
  tool::Sensitivity sensitivity = tool::Sensitivity::none;
  std::optional<RuleRef> rule;
};

ToolProfile profile_of(const Standing& standing, const ToolCall& call) {
  const policy::ToolRule rule = policy::tool_rule(*standing.policy, call.name);
  const Traits& traits = call.traits;
  ToolProfile profile{.floor = tool::built_in_floor(call.name),
                      .high_risk = rule.risk == policy::Risk::high || traits.high_risk,
                      .legs = {.private_data = rule.legs.private_data || traits.reads_private,
                               .untrusted = rule.legs.untrusted || traits.reads_untrusted,
                               .sink = rule.legs.sink || traits.sink},
                      .sensitivity = tool::built_in_sensitivity(call.name),
                      .rule = rule.rule};

  if (traits.foreign && !rule.rule) profile.high_risk = true;
  if (profile.floor == Floor::none && (rule.floor || traits.floor)) profile.floor = Floor::other;
  if (profile.sensitivity == tool::Sensitivity::none && rule.sensitive) {
    profile.sensitivity = tool::Sensitivity::sensitive;
  }
  return profile;
}

std::uint64_t allowed_percent(policy::Profile profile) {
  if (profile == policy::Profile::paranoid) return 10;
  return profile == policy::Profile::balanced ? 30 : 60;
}

// The tool's own private leg counts, since it may read and send in one call. Its own untrusted leg
// does not: what it has yet to read cannot have shaped the call.
bool completes_trifecta(const Standing& standing, const Session& session,
                        const policy::Legs& legs) {
  return legs.sink && session.untrusted && (standing.taint || legs.private_data);
}

}  // namespace

Verdict assess_tool(const Standing& standing, const ToolCall& call) {
  if (standing.session == nullptr) return {.reason = Reason::unknown_session};
  if (call.canary) return {.reason = Reason::canary, .detail = "the arguments"};

  const Session& session = *standing.session;
  const ToolProfile profile = profile_of(standing, call);
  Verdict verdict{.rule = profile.rule};

  if (profile.floor != Floor::none) verdict.asked.push_back(Reason::floor);
  if (standing.gate != nullptr && has_changed(*standing.gate, call)) {
    verdict.asked.push_back(Reason::changed_tool);
  }
  if (profile.high_risk) verdict.asked.push_back(Reason::high_risk);
  if (completes_trifecta(standing, session, profile.legs)) {
    verdict.asked.push_back(Reason::trifecta);
    verdict.taint = standing.taint;
    verdict.untrusted = session.untrusted;
  }

  const auto [external, total] = session.budget;
  const std::uint64_t allowed = allowed_percent(standing.policy->profile);
  if (profile.sensitivity != tool::Sensitivity::none && external * 100 > total * allowed) {
    verdict.asked.push_back(Reason::taint_budget);
    verdict.detail =
        fmt::format("{} of {} tokens, where {}% are allowed", external, total, allowed);

    const bool paranoid = standing.policy->profile == policy::Profile::paranoid;
    if (paranoid && profile.sensitivity != tool::Sensitivity::identity) {
      return concluded(std::move(verdict), Outcome::deny, Reason::taint_budget);
    }
  }

  if (verdict.asked.empty()) {
    const Reason reason = profile.rule ? Reason::allow_rule : Reason::default_allow;
    return concluded(std::move(verdict), Outcome::allow, reason);
  }
  const Reason first = verdict.asked.front();
  return concluded(std::move(verdict), Outcome::ask, first);
}

std::optional<Digest> canary_in(const Command& command) {
  for (const std::string& argument : command.arguments) {
    if (auto canary = content::find_canary(argument)) return canary;
  }
  if (!command.placement) return std::nullopt;

  for (const std::string& variable : command.placement->environment) {
    if (auto canary = content::find_canary(variable)) return canary;
  }
  return content::find_canary(command.placement->folder);
}

Verdict assess_command(const Standing& standing, const Command& command) {
  if (canary_in(command)) return {.reason = Reason::canary, .detail = "the command"};

  // A person who typed a command has consented to it, and a plugin's was judged as a tool call.
  if (standing.session != nullptr &&
      (standing.session->by == Principal::person || standing.session->by == Principal::plugin)) {
    return {.outcome = Outcome::allow, .reason = Reason::default_allow};
  }
  if (auto missing = policy::not_offered(standing.policy->sandbox, command)) {
    return {.reason = Reason::not_offered, .detail = std::move(*missing)};
  }
  return with_phase_question(standing, command,
                             assess_tool(standing, {.name = std::string{command_tool}}));
}

std::string floor_sentence(const Standing& standing, const Action& action) {
  const auto* call = std::get_if<ToolCall>(&action);
  const Floor floor = call == nullptr ? Floor::none : profile_of(standing, *call).floor;
  return floor == Floor::none ? "" : tool::sentence_for(floor, *call);
}

bool parks(const Standing& standing, const Action& action, const Verdict& asking) {
  if (standing.session == nullptr) return false;
  if (standing.session->unattended) return true;

  const auto* call = std::get_if<ToolCall>(&action);
  return call != nullptr && std::ranges::count(asking.asked, Reason::taint_budget) > 0 &&
         tool::built_in_sensitivity(call->name) == tool::Sensitivity::identity;
}

void before_running(const Gate& gate, const Standing& standing, const Action& action, Step& step) {
  const auto* call = std::get_if<ToolCall>(&action);
  if (call == nullptr || standing.session == nullptr) return;

  pin_allowed(gate, *call, step);
  const policy::Legs legs = profile_of(standing, *call).legs;
  const Taint leg{"called " + call->name, step.now(), standing.session->id};
  if (legs.private_data) raise_private(gate, *standing.session, leg, step);
  if (legs.untrusted) raise_untrusted(gate, *standing.session, leg, step);
}

}  // namespace tipstaff::gate
