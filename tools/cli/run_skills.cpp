#include "tools/cli/run_skills.hpp"

#include <fmt/core.h>

#include <map>

#include "adapters/skills/repository.hpp"
#include "kernel/text/printable.hpp"
#include "tools/cli/run_notices.hpp"

namespace tipstaff::cli {

Result<void> withdraw_changed_skills(rpc::Exec& exec, api::Launched& facts) {
  std::map<std::string, Result<skills::Repository>> repositories;
  std::vector<SkillSetup> unchanged;

  for (SkillSetup& setup : facts.skills) {
    if (!repositories.contains(setup.workspace)) {
      repositories.emplace(setup.workspace, skills::Repository::read(setup.workspace));
    }
    const auto files = repositories.at(setup.workspace).and_then([&](const auto& repository) {
      return repository.files_of(setup.folder);
    });
    if (files && skill::content_hash(*files) == setup.content) {
      unchanged.push_back(std::move(setup));
      continue;
    }

    if (const auto withdrawn = exec.withdraw_skill(setup.folder); !withdrawn) {
      return failure(withdrawn.error());
    }
    tell(fmt::format(
        "tipstaff: the skill {} is withdrawn: {}\n"
        "  To ask for it again, commit it and run: tipstaff skill sync\n",
        text::printable(setup.name), files ? "it has changed" : text::printable(files.error())));
  }
  facts.skills = std::move(unchanged);
  return {};
}

}  // namespace tipstaff::cli
