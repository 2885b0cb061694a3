#include "adapters/sandbox/job_skills.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace tipstaff::sandbox {
namespace {

/// A daemon with a user of its own is kept out of homes, and git refuses another's repository.
bool is_another_users(const SkillSetup& setup) {
  struct stat status{};
  if (::stat(setup.workspace.c_str(), &status) != 0) return errno == EACCES;
  return status.st_uid != ::geteuid();
}

}  // namespace

actors::JobOrder without_changed_skills(JobLine& line, const actors::SkillCheck& check) {
  actors::JobOrder order = line.order();
  std::vector<SkillSetup> within_reach = order.facts.skills;
  std::erase_if(within_reach, is_another_users);

  for (const actors::ChangedSkill& changed : check(within_reach)) {
    line.tell([changed](const actors::JobEvents& events) { events.notice(changed.notice); });
    line.tell([changed](const actors::JobEvents& events) { events.skill_changed(changed.folder); });
    std::erase_if(order.facts.skills,
                  [&](const SkillSetup& one) { return one.folder == changed.folder; });
  }
  return order;
}

}  // namespace tipstaff::sandbox
