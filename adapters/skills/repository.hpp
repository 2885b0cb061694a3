// The skills that are committed in a git workspace. An agent may have written the repository, so
// git is only asked for lists, in ways that run none of its hooks, filters or fetches.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "adapters/skills/folders.hpp"

namespace tipstaff::skills {

class Repository {
 public:
  /// What HEAD has at or below `workspace`, which is absolute and has no link in it.
  static Result<Repository> read(const Path& workspace);

  /// Absolute. Every folder with a committed SKILL.md, but for those under a node_modules.
  [[nodiscard]] std::vector<Path> skill_folders() const;

  /// The committed files, as they are on disk, where an agent reads them. It fails when one differs
  /// from the commit, or the folder has another that git does not ignore.
  [[nodiscard]] Result<std::vector<skill::File>> files_of(const Path& folder,
                                                          const Limits& limits) const;

 private:
  Path workspace_;
  /// Object ids by path.
  std::map<std::string, std::string> committed_;
  std::vector<std::string> untracked_;
};

}  // namespace tipstaff::skills
