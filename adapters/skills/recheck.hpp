#pragma once

#include <vector>

#include "actors/ports/skills.hpp"

namespace tipstaff::skills {

/// The `actors::SkillCheck` that asks git and the disk.
std::vector<actors::ChangedSkill> changed_among(const std::vector<SkillSetup>& skills);

}  // namespace tipstaff::skills
