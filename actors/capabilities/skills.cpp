// The parts of the capabilities that deal with skills.
#include "actors/capabilities/skills.hpp"

#include <set>

#include "actors/capabilities/exec.hpp"
#include "actors/capabilities/person.hpp"
#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {
namespace {

std::vector<SecretName> missing_secrets(const World& world, const std::vector<SkillSetup>& skills) {
  std::set<SecretName> missing;
  for (const SkillSetup& skill : skills) {
    for (const SkillCredential& credential : skill.needs.credentials) {
      if (!world.registry.secrets.contains(credential.name)) missing.insert(credential.name);
    }
  }
  return {missing.begin(), missing.end()};
}

}  // namespace

std::vector<api::SkillState> skills_of(const World& world, const AgentName& agent) {
  std::vector<api::SkillState> states;
  const gate::Gate* gate = find_gate(world, agent);
  if (gate == nullptr) return states;

  for (const auto& [folder, skill] : gate->skills) {
    states.push_back({.skill = skill, .pending = gate->questions.contains(skill.approval)});
  }
  return states;
}

void Person::sync_skills(const AgentName& agent, const std::string& workspace,
                         std::vector<SkillSetup> skills, Then<void> then) {
  auto terms = prepare(agent, std::nullopt);
  if (!terms) return then(refused(terms.error()));

  gate::SyncSkills sync{.id = {actors::fresh_id()},
                        .workspace = workspace,
                        .missing = missing_secrets(bearer_.world(), skills),
                        .question_limit = bearer_.services().limits.pending_questions};
  sync.skills = std::move(skills);
  terms->first.push_back({gate_stream(agent), gate::Input{std::move(sync)}});
  bearer_.submit(std::move(terms->first), on_reply(std::move(then)));
}

void Person::skills(const AgentName& agent, Then<std::vector<api::SkillState>> then) {
  bearer_.show(std::move(then), [&](const World& world) { return skills_of(world, agent); });
}

void Session::skills(Then<std::vector<api::SkillState>> then) {
  bearer_.show(std::move(then), [&](const World& world) { return skills_of(world, agent_); });
}

void Exec::withdraw_skill(const std::string& folder, Then<void> then) {
  bearer_.tell(gate_stream(agent_), gate::Input{gate::WithdrawSkill{folder}}, std::move(then));
}

}  // namespace tipstaff::capabilities
