// The policy texts that have served an agent, and which of them is its default.
#include <limits>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/policy/extension.hpp"
#include "kernel/policy/hosting.hpp"

namespace tipstaff::gate {
namespace {

// The size limits are settings, so they are enforced where a policy comes in. What was recorded
// must compile the same whatever the settings are at replay.
Result<std::shared_ptr<const policy::Policy>> compile_unbounded(const PolicySource& source) {
  constexpr std::size_t any = std::numeric_limits<std::size_t>::max();
  return policy::compile(source, {.policy_size = any, .policy_rules = any});
}

std::shared_ptr<const policy::Policy> find_policy(const Gate& gate,
                                                  const std::optional<Digest>& digest) {
  static const auto built_in = policy::compile({}).value();
  if (const auto wider = gate.extended.find(digest); wider != gate.extended.end()) {
    return wider->second;
  }
  if (!digest) return built_in;

  const auto found = gate.compiled.find(*digest);
  return found == gate.compiled.end() ? nullptr : found->second;
}

}  // namespace

Gate restore(State state) {
  Gate gate{std::move(state)};
  for (const auto& [digest, recorded] : gate.policies) {
    gate.compiled[digest] = compile_unbounded(recorded.source).value_or(nullptr);
  }
  for (const auto& [id, open] : gate.questions)
    gate.by_digest.emplace(open.question.digest, id);
  extend_policies(gate);
  return gate;
}

void extend_policies(Gate& gate) {
  std::vector<const SkillSetup*> skills;
  for (const Skill* skill : active_skills(gate)) {
    if (skill->setup.needs != SkillNeeds{}) skills.push_back(&skill->setup);
  }
  gate.extended.clear();
  if (skills.empty()) return;

  gate.extended.emplace(std::nullopt, policy::extended(*find_policy(gate, std::nullopt), skills));
  for (const auto& [digest, compiled] : gate.compiled) {
    if (compiled) gate.extended.emplace(digest, policy::extended(*compiled, skills));
  }
}

std::shared_ptr<const policy::Policy> default_policy(const Gate& gate) {
  return find_policy(gate, gate.default_policy);
}

std::shared_ptr<const policy::Policy> policy_of(const Gate& gate, const Session& session) {
  // A plugin's worker gets what its manifest declares, and nothing that a skill adds.
  if (session.by == Principal::plugin && session.policy) {
    const auto found = gate.compiled.find(*session.policy);
    return found == gate.compiled.end() ? nullptr : found->second;
  }
  return policy::in_phase(find_policy(gate, session.policy ? session.policy : gate.default_policy),
                          session.phase);
}

void on(const Gate& gate, const RecordPolicy& input, Step& step) {
  const Digest digest = policy::digest_of(input.source);
  if (gate.policies.contains(digest)) return;

  if (const auto compiled = compile_unbounded(input.source); !compiled) {
    return step.refuse(RefusalCode::invalid, compiled.error());
  }
  step.record(PolicyRecorded{{digest, input.source}});
}

void on(const Gate& gate, const ApplyPolicy& input, Step& step) {
  if (!find_policy(gate, input.digest)) {
    return step.refuse(RefusalCode::unknown, "that policy has not been recorded");
  }

  step.record(PolicyApplied{input.digest});
  reconsider_session(gate, {}, step);
  for (const auto& [id, session] : gate.sessions) {
    if (!session.policy) reconsider_session(gate, id, step);
  }
}

void apply(Gate& gate, const PolicyEvent& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const PolicyRecorded& recorded) {
                   const auto& [digest, source] = recorded.policy;
                   gate.policies[digest] = recorded.policy;
                   gate.compiled[digest] = compile_unbounded(source).value_or(nullptr);
                   extend_policies(gate);
                 },
                 [&](const PolicyApplied& applied) { gate.default_policy = applied.digest; },
                 [&](const Retired&) {
                   State left{.leases = std::move(gate.leases), .work = std::move(gate.work)};
                   left.marks = std::move(gate.marks);
                   left.stains = std::move(gate.stains);
                   gate = {std::move(left)};
                 },
             },
             event);
}

}  // namespace tipstaff::gate
