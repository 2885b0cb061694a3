// Whether approved skills are still on disk as they were approved.
#pragma once

#include <string>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::skills {

struct ChangedSkill {
  std::string folder;
  /// Lines that tell the user of its withdrawal.
  std::string notice;
};

/// Those that differ, or cannot be read. It waits for git and the disk.
std::vector<ChangedSkill> changed_among(const std::vector<SkillSetup>& skills);

}  // namespace tipstaff::skills
