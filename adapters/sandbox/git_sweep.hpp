// Disarms the repositories that a sandbox made, before git on the host meets them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "adapters/sandbox/git_files.hpp"

namespace tipstaff::sandbox {

/// It only renames, so nothing is lost, and it touches nothing that the sandbox could not write.
class GitSweep {
 public:
  /// The work trees and repositories were guarded all along. They are searched, but left alone.
  GitSweep(const std::vector<Path>& writable, const std::set<Path>& work_trees,
           const std::set<Path>& repositories)
      : writable_{writable}, guarded_work_trees_{work_trees}, guarded_repositories_{repositories} {}

  void visit_work_tree(const Path& work_tree);
  void visit_repository(const Path& repository);

  /// Gives whatever has that name another one, which means nothing to git.
  void set_aside(const Path& path);

  [[nodiscard]] const std::vector<std::string>& deeds() const { return deeds_; }

 private:
  void disarm_hooks(const Path& folder);
  void disarm_config(const Path& file);
  [[nodiscard]] bool is_inert(const git::Setting& setting) const;
  [[nodiscard]] bool stays_inside(const Place& place) const;

  const std::vector<Path>& writable_;
  const std::set<Path>& guarded_work_trees_;
  const std::set<Path>& guarded_repositories_;
  std::set<Path> visited_;
  std::vector<std::string> deeds_;
};

}  // namespace tipstaff::sandbox
