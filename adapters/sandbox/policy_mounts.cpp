#include "adapters/sandbox/policy_mounts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/sandbox/policy_plan.hpp"
#include "kernel/policy/hosting.hpp"

namespace tipstaff::sandbox {
namespace {

struct LocatedMount {
  const policy::MountRule* rule;
  Path real;
};

Result<void> check_nesting(const std::vector<LocatedMount>& mounts) {
  for (const LocatedMount& inner : mounts) {
    for (const LocatedMount& outer : mounts) {
      if (!inner.rule->is_private || outer.rule->is_private) continue;
      if (!within(inner.real, outer.real)) continue;
      return failure(fmt::format(R"(the mount "{}" is private, but lies in "{}", which is not)",
                                 inner.rule->name, outer.rule->name));
    }
  }
  return {};
}

/// Paths as they were given, each with where it leads.
using Ways = std::vector<std::pair<Path, Place>>;

Result<void> check_links(const Ways& shared, const std::vector<Path>& writable) {
  for (const auto& [path, place] : shared) {
    for (const Link& link : place.links) {
      const auto holds_link = [&](const Path& folder) { return within(link.at, folder); };
      if (std::ranges::none_of(writable, holds_link)) continue;
      return failure(fmt::format(
          "{} cannot be shared: it is reached through {}, a link that a sandbox can change",
          path.string(), link.at.string()));
    }
  }
  return {};
}

Result<void> check_ways(const policy::Policy& policy, const Ways& shared,
                        std::vector<Path> writable) {
  std::vector<LocatedMount> mounts;
  for (const policy::MountRule& rule : policy.hosting->mounts) {
    const auto path = mount_path(policy, rule.path);
    if (!path) return failure(path.error());
    mounts.push_back({&rule, locate(*path).real});
    if (rule.write) writable.push_back(mounts.back().real);
  }

  const auto more = host_paths(policy.sandbox.write, mounts.empty() ? Path{"/"} : mounts[0].real);
  if (!more) return failure(more.error());
  for (const Path& path : *more) {
    writable.push_back(locate(path).real);
  }
  return check_links(shared, writable).and_then([&] { return check_nesting(mounts); });
}

}  // namespace

Result<Path> mount_path(const policy::Policy& policy, const std::string& written) {
  return host_paths({written}, Path{policy.source.path}.parent_path()).map([](const auto& paths) {
    const Path path = paths.front().lexically_normal();
    return path.has_filename() ? path : path.parent_path();
  });
}

Result<void> check_policy_mounts(const policy::Policy& policy, const std::vector<Path>& shared) {
  Ways ways;
  for (const Path& path : shared) {
    ways.emplace_back(path, locate(path));
  }
  return check_ways(policy, ways, {});
}

Result<void> check_policy_mount(const policy::Policy& policy, const Path& path, const Place& place,
                                const Path& workspace) {
  return check_ways(policy, {{path, place}}, {workspace});
}

std::vector<Path> withheld_mounts(const policy::Policy& policy, const std::vector<Path>& shared) {
  std::vector<Path> withheld;
  for (const policy::MountRule& rule : policy.hosting->mounts) {
    const auto path = mount_path(policy, rule.path);
    if (!path || (!rule.is_private && !rule.write)) continue;

    const Path real = locate(*path).real;
    const auto shows_it = [&](const Path& folder) { return within(real, locate(folder).real); };
    if (std::ranges::none_of(shared, shows_it)) withheld.push_back(real);
  }
  return withheld;
}

}  // namespace tipstaff::sandbox
