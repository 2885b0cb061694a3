#include "adapters/sandbox/job_plan.hpp"

#include <fmt/core.h>

#include <utility>

#include "adapters/os/home.hpp"
#include "adapters/sandbox/policy_mounts.hpp"
#include "adapters/sandbox/policy_plan.hpp"
#include "adapters/sandbox/skill_tools.hpp"
#include "kernel/policy/hosting.hpp"

namespace tipstaff::sandbox {
namespace {

/// The policy's `read` and `write`. One that starts at the workspace needs the host to have one.
Result<void> share_policy_paths(const actors::JobOrder& order, const OwnFolders& own, Spec& spec) {
  const Path workspace = order.folders.front().host;
  for (auto [written, shared] : {std::pair{&order.policy->sandbox.read, &spec.read},
                                 std::pair{&order.policy->sandbox.write, &spec.write}}) {
    const auto paths = host_paths(*written, workspace);
    if (!paths) return failure(paths.error());
    for (const Path& path : *paths) {
      if (!within(path, own.root)) shared->push_back(path);
    }
  }
  return {};
}

Result<void> share_folders(const actors::JobOrder& order, const OwnFolders& own, JobPlan& plan) {
  Spec& spec = plan.spec;
  const actors::SharedFolder& workspace = order.folders.front();
  spec.workspace = workspace.write ? Path{workspace.host} : own.scratch();

  for (const actors::SharedFolder& folder : order.folders) {
    const Place place = locate(folder.host);
    if (place.shape != Shape::folder) {
      return failure(fmt::format("{} cannot be mounted at {}: it is not a folder on the host",
                                 folder.host, folder.at));
    }
    if (!spec.moved.emplace(folder.host, folder.at).second) {
      return failure(fmt::format("{} cannot be mounted at two places", folder.host));
    }
    if (folder.host != spec.workspace)
      (folder.write ? spec.write : spec.read).emplace_back(folder.host);

    // A policy's mounts are all in /workspace. What is elsewhere the daemon has chosen itself.
    if (within(folder.host, own.root) || !within(folder.at, policy::workspace_inside)) {
      spec.lent.emplace_back(folder.host);
    }

    if (const Path at = folder.at; at.parent_path() == policy::workspace_inside) {
      plan.mount_points.push_back(locate(workspace.host).real / at.filename());
    }
  }
  return {};
}

std::vector<Path> all_shared(const Spec& spec) {
  std::vector<Path> paths = spec.read;
  paths.insert(paths.end(), spec.write.begin(), spec.write.end());
  paths.push_back(spec.workspace);
  return paths;
}

void guard_repositories(const actors::JobOrder& order, const OwnFolders& own, JobPlan& plan) {
  const Path workspace = plan.spec.workspace;
  for (const actors::SharedFolder& folder : order.folders) {
    if (!folder.write || within(folder.host, own.root)) continue;
    plan.spec.workspace = folder.host;
    plan.guards.emplace_back(plan.spec);
  }
  plan.spec.workspace = workspace;
}

}  // namespace

Result<JobPlan> plan_job(const actors::JobOrder& order, const Spec& base, const OwnFolders& own) {
  const Command& command = order.command;
  const Placement& placement = command.placement.value();
  const auto provider = choose_provider(command.sandbox, command.image);
  if (!provider) return failure(provider.error());

  JobPlan plan{.provider = *provider, .spec = base};
  Spec& spec = plan.spec;
  spec.frozen = {order.facts.protected_paths.begin(), order.facts.protected_paths.end()};
  spec.home = order.home.empty() ? own.home() : Path{order.home};
  spec.authority = authorities_of(order.facts);
  spec.ports = gate_ports(*order.policy, order.facts.skills, {});
  spec.image = command.image;
  spec.limits = order.policy->sandbox.limits;
  spec.label = fmt::format("{}/{}", order.facts.agent.text, order.facts.exec.text);

  auto shared = share_folders(order, own, plan);
  if (shared && placement.phase != SandboxPhase::provision) {
    shared = share_policy_paths(order, own, spec);
  }
  if (shared) shared = check_policy_mounts(*order.policy, all_shared(spec));
  if (!shared) return failure(shared.error());
  spec.withheld = withheld_mounts(*order.policy, all_shared(spec));
  guard_repositories(order, own, plan);

  plan.invocation = {
      .arguments = command.arguments,
      .environment = environment_of(**provider, order.facts, order.policy->sandbox, spec.host),
      .folder = placement.folder,
      .timeout = order.timeout,
      .keep = true};
  for (const std::string& variable : placement.environment) {
    const std::size_t equals = variable.find('=');
    plan.invocation.environment[variable.substr(0, equals)] = variable.substr(equals + 1);
  }
  add_skill_tools(order.facts.skills, os::Home{spec.own}.agent_home(order.facts.agent.text), spec,
                  plan.invocation.environment);
  return plan;
}

bool same_walls(Spec one, const Spec& other) {
  one.label = other.label;
  return one == other;
}

}  // namespace tipstaff::sandbox
