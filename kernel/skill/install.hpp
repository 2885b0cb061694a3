// A skill's install steps write to a folder of that content's own. The agent's sandboxes get it
// read-only, and only while the skill is active.
#pragma once

#include <string>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::skill {

/// The folder's path below the agent's home on the host.
std::string tools_folder(const SkillSetup& setup);

/// Where every sandbox sees it, and where its programs then are.
std::string tools_inside(const SkillSetup& setup);
std::string programs_inside(const SkillSetup& setup);

/// The command that runs the steps whose binaries are missing. Steps for the same binaries are
/// alternatives: it fails only if a step without binaries fails, or a binary is missing at the end.
std::vector<std::string> install_command(const SkillSetup& setup);

}  // namespace tipstaff::skill
