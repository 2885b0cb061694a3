#include "tools/cli/run_spec.hpp"

#include <algorithm>

#include "adapters/sandbox/policy_plan.hpp"
#include "adapters/sandbox/skill_tools.hpp"
#include "kernel/gate/private_files.hpp"
#include "kernel/policy/policy.hpp"
#include "tools/daemon/limit_settings.hpp"
#include "tools/daemon/settings.hpp"

namespace tipstaff::cli {
namespace {

using sandbox::Path;

Path working_folder(const Path& workspace) {
  std::error_code removed;
  const Path here = std::filesystem::current_path(removed);
  return sandbox::within(here, workspace) ? here : workspace;
}

/// What a tainted run leaves in its home must not reach one that starts clean, unless it is
/// watched.
Path home_of(const RunRequest& request, const api::Launched& launched,
             const policy::Policy& policy) {
  const Path homes = request.home.agent_home(launched.agent.text);
  if (policy.sandbox.private_paths.empty()) return homes / "clean";
  const bool watched =
      gate::narrow_private_paths(policy, request.launch.command.workspace).has_value();
  return homes / (watched ? "watched" : "tainted");
}

Result<sandbox::DockerOptions> docker_options(const os::Home& home) {
  return daemon::load_settings(home).map([](const daemon::Settings& settings) {
    const auto& [socket, warm, warm_runs] = settings.docker;
    return sandbox::DockerOptions{socket, warm_runs ? warm : 0, STDERR_FILENO};
  });
}

}  // namespace

Result<RunPlan> plan_run(const RunRequest& request, const api::Launched& launched) {
  const auto compiled = policy::compile(launched.policy, daemon::limits_here());
  if (!compiled) return failure(compiled.error());
  const policy::Policy& policy = **compiled;

  const Path workspace = request.launch.command.workspace;
  const auto read = sandbox::host_paths(policy.sandbox.read, workspace);
  const auto write = sandbox::host_paths(policy.sandbox.write, workspace);
  if (!read || !write) return failure(read ? write.error() : read.error());

  const Command& command = request.launch.command;
  const auto provider = sandbox::choose_provider(command.sandbox, command.image);
  if (!provider) return failure(provider.error());
  const auto docker =
      (*provider)->uses_image ? docker_options(request.home) : sandbox::DockerOptions{};
  if (!docker) return failure(docker.error());

  const sandbox::Environment& host = request.environment;
  RunPlan plan{
      .provider = *provider,
      .spec = {.workspace = workspace,
               .read = *read,
               .write = *write,
               .frozen = {launched.protected_paths.begin(), launched.protected_paths.end()},
               .own = request.home.root,
               .home = home_of(request, launched, policy),
               .authority = sandbox::authorities_of(launched),
               .ports = sandbox::gate_ports(policy, launched.skills, request.publish),
               .host = host,
               .image = command.image,
               .limits = policy.sandbox.limits,
               .docker = *docker,
               .label = launched.agent.text + "/" + launched.exec.text},
      .invocation = {.arguments = request.launch.command.arguments,
                     .environment =
                         sandbox::environment_of(**provider, launched, policy.sandbox, host),
                     .folder = working_folder(workspace),
                     .timeout = request.launch.timeout},
      .publish = request.publish};
  sandbox::add_skill_tools(launched.skills, request.home.agent_home(launched.agent.text), plan.spec,
                           plan.invocation.environment);
  return plan;
}

}  // namespace tipstaff::cli
