#include "adapters/sandbox/skill_tools.hpp"

#include "kernel/skill/install.hpp"

namespace tipstaff::sandbox {

void add_skill_tools(const std::vector<SkillSetup>& skills, const Path& agent_home, Spec& spec,
                     Environment& environment) {
  for (const SkillSetup& setup : skills) {
    const Path folder = agent_home / skill::tools_folder(setup);
    std::error_code missing;
    // The sandbox that installs them has the folder already, to write in.
    if (spec.moved.contains(folder) || !std::filesystem::is_directory(folder, missing)) continue;

    spec.read.push_back(folder);
    spec.lent.push_back(folder);
    spec.moved[folder] = skill::tools_inside(setup);
    environment["PATH"] += ":" + skill::programs_inside(setup);
  }
}

}  // namespace tipstaff::sandbox
