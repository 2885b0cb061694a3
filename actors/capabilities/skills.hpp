#pragma once

#include <vector>

#include "kernel/machine/world.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::capabilities {

/// The agent's skills, active or not, in the order of their folders.
std::vector<api::SkillState> skills_of(const World& world, const AgentName& agent);

}  // namespace tipstaff::capabilities
