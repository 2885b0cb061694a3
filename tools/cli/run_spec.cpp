#include "tools/cli/run_spec.hpp"

#include "adapters/sandbox/environment.hpp"
#include "kernel/policy/policy.hpp"

namespace tipstaff::cli {
namespace {

using sandbox::Path;

/// A policy's paths start at the user's home after "~", and otherwise at `base`.
Result<std::vector<Path>> host_paths(const std::vector<std::string>& written, const Path& base) {
  std::vector<Path> paths;
  for (const std::string& path : written) {
    if (path != "~" && !path.starts_with("~/")) {
      paths.push_back(base / path);
      continue;
    }
    const auto home = os::user_home();
    if (!home) return failure(home.error());
    paths.emplace_back(home->string() + path.substr(1));
  }
  return paths;
}

Path working_folder(const Path& workspace) {
  std::error_code removed;
  const Path here = std::filesystem::current_path(removed);
  return sandbox::within(here, workspace) ? here : workspace;
}

}  // namespace

Result<RunPlan> plan_run(const RunRequest& request, const api::Launched& launched) {
  const auto policy = policy::compile(launched.policy);
  if (!policy) return failure(policy.error());
  const policy::SandboxRules& rules = (*policy)->sandbox;

  const Path workspace = request.launch.command.workspace;
  const auto read = host_paths(rules.read, workspace);
  const auto write = host_paths(rules.write, workspace);
  if (!read || !write) return failure(read ? write.error() : read.error());

  RunPlan plan{
      .spec = {.workspace = workspace,
               .read = *read,
               .write = *write,
               .frozen = {launched.protected_paths.begin(), launched.protected_paths.end()},
               .own = request.home.root,
               .authority = launched.authority},
      .invocation = {
          .arguments = request.launch.command.arguments,
          .environment = sandbox::clean_environment(sandbox::host_environment(), rules.env),
          .folder = working_folder(workspace),
          .timeout = request.launch.timeout}};
  if (request.policy) plan.spec.frozen.push_back(request.policy_as_named);
  for (const policy::AuthorityFile& named : (*policy)->authority_files) {
    const auto paths = host_paths({named.path}, Path{launched.policy.path}.parent_path());
    if (paths) plan.spec.frozen.push_back(paths->front());
  }
  for (const auto& [name, value] : launched.environment) {
    plan.invocation.environment[name] = value;
  }
  return plan;
}

}  // namespace tipstaff::cli
