// The sandbox and the invocation that a command of the daemon's calls for.
#pragma once

#include <vector>

#include "actors/ports/sandboxes.hpp"
#include "adapters/sandbox/git_guard.hpp"
#include "adapters/sandbox/providers.hpp"

namespace tipstaff::sandbox {

/// A sandbox's own folders, in Tipstaff's.
struct OwnFolders {
  Path root;

  [[nodiscard]] Path workspace() const { return root / "workspace"; }
  [[nodiscard]] Path scratch() const { return root / "scratch"; }
  [[nodiscard]] Path home() const { return root / "home"; }
};

struct JobPlan {
  const Provider* provider = nullptr;
  Spec spec;
  Invocation invocation;
  /// On the host.
  std::vector<Path> mount_points;
  /// One for each of the user's folders that it can write to.
  std::vector<GitGuard> guards;
};

/// `base` has what is the same for all of a daemon's sandboxes.
Result<JobPlan> plan_job(const actors::JobOrder& order, const Spec& base, const OwnFolders& own);

/// Whether a sandbox that was made for one will do for the other.
bool same_walls(Spec one, const Spec& other);

}  // namespace tipstaff::sandbox
