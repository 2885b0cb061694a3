#include "adapters/sandbox/files/admission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/os/home.hpp"
#include "adapters/sandbox/policy_mounts.hpp"
#include "adapters/sandbox/policy_plan.hpp"
#include "kernel/policy/hosting.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::sandbox {
namespace {

Result<void> check_root(const Path& real, bool writable, const std::string& own) {
  const auto refuse = [&](std::string_view cause) {
    return failure(fmt::format("{} cannot be shared: {}", text::quote(real.native()), cause));
  };
  const auto holds = [&](const std::string& folder) { return within(real, folder); };
  if (std::ranges::any_of(own_folders(own), holds)) return refuse("it is Tipstaff's own");
  if (real == "/" || holds("/proc") || (holds("/dev") && !holds("/dev/shm"))) {
    return refuse("it holds the host's processes, devices or sockets");
  }

  const auto home = os::user_home();
  if (writable && home && within(locate(*home).real, real)) {
    return refuse("it would expose your home folder");
  }
  return {};
}

std::vector<std::string> read_only_below(const Path& real, const policy::Policy& policy,
                                         const Path& workspace) {
  auto paths = host_paths(policy.sandbox.read, workspace).value_or(std::vector<Path>{});
  for (const policy::MountRule& rule : policy.hosting->mounts) {
    const auto path = mount_path(policy, rule.path);
    if (path && !rule.write) paths.push_back(*path);
  }

  std::vector<std::string> below;
  for (const Path& path : paths) {
    const Path inner = locate(path).real;
    if (inner != real && within(inner, real)) below.push_back(inner);
  }
  return below;
}

}  // namespace

std::vector<std::string> own_folders(const std::string& own) {
  const auto home = os::user_home();
  if (!home) return {own};
  return {own, locate(*home / ".local/state/tipstaff").real};
}

Answer<actors::FileRoot> admit_root(const policy::Policy& policy, actors::FileRoot root,
                                    const std::string& workspace, const std::string& own) {
  // The way that is checked must be the one that was followed, so it is followed once.
  const Place place = locate(root.folder);
  if (place.shape == Shape::missing) {
    return refused(RefusalCode::unknown, text::quote(root.folder) + " does not exist");
  }
  const auto checked = check_policy_mount(policy, root.folder, place, workspace).and_then([&] {
    return check_root(place.real, root.writable, own);
  });
  if (!checked) return refused(RefusalCode::forbidden, checked.error());

  root.folder = place.real;
  root.read_only = read_only_below(place.real, policy, workspace);
  return root;
}

}  // namespace tipstaff::sandbox
