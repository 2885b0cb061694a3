// What skills' install steps have made, as a sandbox gets it.
#pragma once

#include <vector>

#include "adapters/sandbox/spec.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::sandbox {

/// Shares each skill's tools read-only, and puts them last on the PATH so that they replace
/// nothing.
void add_skill_tools(const std::vector<SkillSetup>& skills, const Path& agent_home, Spec& spec,
                     Environment& environment);

}  // namespace tipstaff::sandbox
