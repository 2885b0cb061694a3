// Keeps a sandbox from planting what git on the host would later run or follow.
//
// What exists is frozen by mounts. A mount needs a file to cover, and a stub would be litter, so
// names that must stay free are watched instead, and new repositories are disarmed afterwards.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "adapters/sandbox/git_files.hpp"
#include "adapters/sandbox/spec.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::sandbox {

class GitGuard {
 public:
  /// Surveys the workspace, and adds to `spec` what must be frozen, the repository of a linked work
  /// tree, and the user's name and address for commits.
  explicit GitGuard(Spec& spec);

  /// Cheap, and to be called often. It fails when a watched name is taken: the command must end.
  [[nodiscard]] Result<void> patrol() const;

  /// Once the sandbox is gone or stopped, renames what was planted. A sentence for each thing that
  /// it did.
  [[nodiscard]] std::vector<std::string> sweep() const;

 private:
  void share_outer_repository(Spec& spec);
  void guard_work_tree(const Path& work_tree);
  void guard_repository(const Path& repository);
  void guard_settings(const Path& work_tree, const std::vector<git::Setting>& settings);
  void guard_hooks(const Path& folder);
  void guard_name(const Path& path);
  [[nodiscard]] bool writable(const Path& real) const;

  Environment host_;
  Path workspace_;
  std::vector<Path> writable_;
  std::set<Path> work_trees_;
  std::set<Path> repositories_;
  std::set<Path> frozen_;
  std::set<Path> watched_;
};

}  // namespace tipstaff::sandbox
