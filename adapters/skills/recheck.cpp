#include "adapters/skills/recheck.hpp"

#include <fmt/core.h>

#include <map>

#include "adapters/skills/repository.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::skills {

std::vector<actors::ChangedSkill> changed_among(const std::vector<SkillSetup>& skills,
                                                const Limits& limits) {
  std::map<std::string, Result<Repository>> repositories;
  std::vector<actors::ChangedSkill> changed;

  for (const SkillSetup& setup : skills) {
    if (!repositories.contains(setup.workspace)) {
      repositories.emplace(setup.workspace, Repository::read(setup.workspace));
    }
    const auto files = repositories.at(setup.workspace).and_then([&](const auto& repository) {
      return repository.files_of(setup.folder, limits);
    });
    if (files && skill::content_hash(*files) == setup.content) continue;

    const std::string cause = files ? "it has changed" : text::printable(files.error());
    changed.push_back(
        {setup.folder,
         fmt::format("tipstaff: the skill {} is withdrawn: {}\n"
                     "  To ask for it again, commit it and run: tipstaff skill sync\n",
                     text::printable(setup.name), cause)});
  }
  return changed;
}

}  // namespace tipstaff::skills
