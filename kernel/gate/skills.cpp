// Skills: what a workspace's skills ask for, and what a person's approval of one puts in force.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/action/action.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"
#include "kernel/secret/binding.hpp"

namespace tipstaff::gate {
namespace {

/// Ids come from what was recorded, so that replay derives the same ones.
ApprovalId derived_id(std::string_view origin, std::string_view subject) {
  return {id_from(bytes_of(sha256({origin, "/", subject})))};
}

/// Nothing waits on such a question, and it belongs to no session.
void ask_about(const ApprovalId& id, const Action& action, Reason reason, std::string detail,
               Step& step) {
  const Question question{.id = id,
                          .action = action,
                          .digest = digest_of(action),
                          .reasons = {reason},
                          .asked = step.now(),
                          .deadline = step.now() + timing::skill_question,
                          .detail = std::move(detail)};
  step.record(QuestionAsked{question});
  step.send(approval_stream(step.agent(), id), approval::Input{approval::Open{question}});
}

/// One whose hosts are not known is asked for when it is first used.
void ask_for_credentials(const Gate& gate, const Skill& skill, Step& step) {
  for (const SkillCredential& credential : skill.setup.needs.credentials) {
    const ApprovalId id = derived_id(skill.approval.text, credential.name.text);
    if (credential.hosts.empty() || std::ranges::count(skill.missing, credential.name) == 0 ||
        gate.questions.contains(id)) {
      continue;
    }
    const SecretUse use{.name = credential.name,
                        .host = credential.hosts.front().host,
                        .port = 443,
                        .secure = true,
                        .place = {RequestPart::header, "authorization"},
                        .wanted = credential.hosts};
    ask_about(id, use, Reason::secret_missing, secret::command_to_set(use), step);
  }
}

void reconsider_everything(const Gate& gate, Step& step) {
  reconsider_session(gate, {}, step);
  for (const auto& [id, session] : gate.sessions) {
    reconsider_session(gate, id, step);
  }
}

void withdraw_skill(const Gate& gate, const Skill& skill, std::string cause, Step& step) {
  std::set<ApprovalId> asked{skill.approval};
  for (const SkillCredential& credential : skill.setup.needs.credentials) {
    asked.insert(derived_id(skill.approval.text, credential.name.text));
  }
  for (const ApprovalId& id : asked) {
    const OpenQuestion* open = find_question(gate, id);
    if (open == nullptr) continue;
    // A request that lacked the secret may have joined the skill's question.
    for (const auto& [attempt, waiter] : gate.waiters) {
      if (waiter.approval == id) refuse_waiter(gate, waiter, Reason::withdrawn, step);
    }
    withdraw_question(gate, *open, ApprovalStatus::withdrawn, step);
  }
  step.record(SkillWithdrawn{skill.folder, std::move(cause)});
}

bool needs_consent(const SkillSetup& setup) {
  return setup.review || setup.needs != SkillNeeds{};
}

/// Whether a sync that offers `setup` leaves the skill as it is.
bool stands(const Gate& gate, const Skill& skill, const SkillSetup& setup) {
  if (skill.active) return skill.setup.content == setup.content && skill.setup.needs == setup.needs;
  return skill.setup == setup && gate.questions.contains(skill.approval);
}

void offer_skill(const SyncSkills& input, const SkillSetup& setup, Step& step) {
  Skill skill{.folder = setup.folder,
              .setup = setup,
              .approval = derived_id(input.id.text, setup.folder),
              .active = !needs_consent(setup)};
  for (const SkillCredential& credential : setup.needs.credentials) {
    if (std::ranges::count(input.missing, credential.name) > 0) {
      skill.missing.push_back(credential.name);
    }
  }
  step.record(SkillOffered{skill});
  if (!skill.active) ask_about(skill.approval, setup, Reason::floor, {}, step);
}

/// Takes up again what was left undone for an active skill.
void complete_setup(const Gate& gate, const Skill& skill, Step& step) {
  ask_for_credentials(gate, skill, step);
  if (skill.installation == Installation::failed) {
    step.record(InstallNoted{skill.folder, Installation::due});
  }
}

}  // namespace

std::vector<const Skill*> active_skills(const Gate& gate) {
  std::vector<const Skill*> active;
  for (const auto& [folder, skill] : gate.skills) {
    if (skill.active) active.push_back(&skill);
  }
  return active;
}

void on(const Gate& gate, const SyncSkills& input, Step& step) {
  std::map<std::string, const SkillSetup*> offered;
  std::size_t questions = gate.questions.size();
  for (const SkillSetup& setup : input.skills) {
    if (!offered.emplace(setup.folder, &setup).second || setup.workspace != input.workspace) {
      return step.refuse(RefusalCode::invalid, "each skill is in the workspace, and is named once");
    }
  }

  // What tightens is done even when there is no room for the new questions.
  std::set<std::string> kept;
  bool lost = false;
  for (const auto& [folder, skill] : gate.skills) {
    const auto now = offered.find(folder);
    if (now == offered.end() && skill.setup.workspace != input.workspace) continue;
    if (now != offered.end() && stands(gate, skill, *now->second)) {
      kept.insert(folder);
      if (skill.active) complete_setup(gate, skill, step);
      continue;
    }
    withdraw_skill(gate, skill, now == offered.end() ? "no longer offered" : "offered anew", step);
    lost = lost || skill.active;
  }
  if (lost) reconsider_everything(gate, step);

  const std::uint32_t limit =
      input.question_limit == 0 ? Limits{}.pending_questions : input.question_limit;
  for (const auto& [folder, setup] : offered) {
    if (kept.contains(folder)) continue;
    if (needs_consent(*setup) && questions++ >= limit) {
      return step.refuse(
          RefusalCode::over_limit,
          fmt::format("the agent has {} open questions (limits.pending_questions): answer some, "
                      "and sync again",
                      limit));
    }
    offer_skill(input, *setup, step);
  }
}

void on(const Gate& gate, const WithdrawSkill& input, Step& step) {
  const auto found = gate.skills.find(input.folder);
  if (found == gate.skills.end()) return;

  withdraw_skill(gate, found->second, "changed on disk", step);
  reconsider_everything(gate, step);
}

void on(const Gate& gate, const NoteInstall& input, Step& step) {
  const auto found = gate.skills.find(input.folder);
  if (found == gate.skills.end() || found->second.approval != input.approval) {
    return step.refuse(RefusalCode::unknown, "the skill has been withdrawn");
  }

  using enum Installation;
  const Installation before = found->second.installation;
  const bool follows =
      input.installation == running
          ? before == due
          : before == running && (input.installation == done || input.installation == failed);
  if (!follows)
    return step.refuse(RefusalCode::conflict, "the install steps are not at that stage");
  step.record(InstallNoted{input.folder, input.installation, input.detail});
}

void activate_skill(const Gate& gate, const SkillSetup& setup, Step& step) {
  step.record(SkillActivated{setup.folder});
  ask_for_credentials(gate, gate.skills.at(setup.folder), step);
  reconsider_everything(gate, step);
}

void note_supplied(const Gate& gate, const SecretName& secret, Step& step) {
  for (const auto& [folder, skill] : gate.skills) {
    if (std::ranges::count(skill.missing, secret) > 0) step.record(SkillSupplied{folder, secret});
  }
}

void apply(Gate& gate, const SkillEvent& event, Instant /*now*/) {
  std::visit(
      Overloaded{
          [&](const SkillOffered& offered) { gate.skills[offered.skill.folder] = offered.skill; },
          [&](const SkillActivated& activated) {
            Skill& skill = gate.skills.at(activated.folder);
            skill.active = true;
            if (!skill.setup.needs.install.empty()) skill.installation = Installation::due;
            extend_policies(gate);
          },
          [&](const SkillWithdrawn& withdrawn) {
            const Skill skill = std::move(gate.skills.extract(withdrawn.folder).mapped());
            if (skill.active && skill.setup.needs != SkillNeeds{}) extend_policies(gate);
          },
          [&](const SkillSupplied& supplied) {
            std::erase(gate.skills.at(supplied.folder).missing, supplied.secret);
          },
          [&](const InstallNoted& noted) {
            Skill& skill = gate.skills.at(noted.folder);
            skill.installation = noted.installation;
            skill.detail = noted.detail;
          },
      },
      event);
}

}  // namespace tipstaff::gate
