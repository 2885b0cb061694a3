#include "tools/cli/run_skills.hpp"

#include "adapters/skills/recheck.hpp"
#include "tools/cli/run_notices.hpp"
#include "tools/daemon/limit_settings.hpp"

namespace tipstaff::cli {

Result<void> withdraw_changed_skills(rpc::Exec& exec, api::Launched& facts) {
  if (facts.skills.empty()) return {};

  const Limits limits = daemon::limits_here();
  for (const actors::ChangedSkill& changed : skills::changed_among(facts.skills, limits)) {
    if (const auto withdrawn = exec.withdraw_skill(changed.folder); !withdrawn) {
      return failure(withdrawn.error());
    }
    tell(changed.notice);
    std::erase_if(facts.skills,
                  [&](const SkillSetup& one) { return one.folder == changed.folder; });
  }
  return {};
}

}  // namespace tipstaff::cli
