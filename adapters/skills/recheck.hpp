#pragma once

#include <vector>

#include "actors/ports/skills.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::skills {

/// For an `actors::SkillCheck`. It asks git and the disk.
std::vector<actors::ChangedSkill> changed_among(const std::vector<SkillSetup>& skills,
                                                const Limits& limits);

}  // namespace tipstaff::skills
