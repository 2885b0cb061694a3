#include "tools/cli/run_spec.hpp"

#include <algorithm>

#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/host_ports.hpp"
#include "adapters/sandbox/skill_tools.hpp"
#include "kernel/policy/network.hpp"
#include "kernel/policy/policy.hpp"
#include "tools/daemon/settings.hpp"

namespace tipstaff::cli {
namespace {

using sandbox::Path;

/// A policy's paths start at the user's home after "~", and otherwise at the workspace.
Result<std::vector<Path>> host_paths(const std::vector<std::string>& written,
                                     const Path& workspace) {
  std::vector<Path> paths;
  for (const std::string& path : written) {
    if (path != "~" && !path.starts_with("~/")) {
      paths.push_back(workspace / path);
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

/// The ports that stand for the world outside. A server inside cannot have them.
std::set<std::uint16_t> gate_ports(const policy::Policy& policy,
                                   const std::vector<SkillSetup>& skills,
                                   const std::vector<std::uint16_t>& published) {
  constexpr std::size_t most_ports = 256;

  std::set<std::uint16_t> ports = policy.ports;
  ports.insert({22, 80, 443});
  for (const SkillSetup& skill : skills) {
    for (const BoundHost& domain : skill.needs.domains) {
      if (domain.port != 0) ports.insert(domain.port);
    }
  }
  const auto opens_loopback = [](const net::Range& range) {
    const auto covers = [&](const char* loopback) {
      return net::covers(range, net::parse_address(loopback).value(), 1);
    };
    return !range.port && (covers("127.0.0.1") || covers("::1"));
  };
  if (std::ranges::any_of(policy.network->allow_private, opens_loopback)) {
    ports.merge(sandbox::listening_ports());
  }

  for (const std::uint16_t port : published) {
    ports.erase(port);
  }
  if (ports.size() > most_ports) ports.erase(std::next(ports.begin(), most_ports), ports.end());
  return ports;
}

/// What a tainted run leaves in its home must not reach one that starts clean.
Path home_of(const RunRequest& request, const api::Launched& launched,
             const policy::Policy& policy) {
  const bool clean = policy.sandbox.private_paths.empty();
  return request.home.agent_home(launched.agent.text) / (clean ? "clean" : "tainted");
}

/// The policy's own authorities are for tunnels that the gate does not inspect.
std::string authorities_of(const api::Launched& launched) {
  std::string pem = launched.authority;
  for (const Authority& authority : launched.policy.authorities) {
    pem += authority.pem;
  }
  return pem;
}

sandbox::Environment environment_of(const sandbox::Provider& provider,
                                    const api::Launched& launched,
                                    const policy::SandboxRules& rules, sandbox::Environment host) {
  std::vector<std::string> passed = rules.env;
  for (const auto& [name, value] : rules.variables) {
    host[name] = value;
    passed.push_back(name);
  }

  sandbox::Environment environment = sandbox::environment_for(provider, host, passed);
  for (const auto& [name, value] : launched.environment) {
    environment[name] = value;
  }
  return environment;
}

Result<sandbox::DockerOptions> docker_options(const os::Home& home) {
  return daemon::load_settings(home).map([](const daemon::Settings& settings) {
    const auto& [socket, warm, warm_runs] = settings.docker;
    return sandbox::DockerOptions{socket, warm_runs ? warm : 0, STDERR_FILENO};
  });
}

}  // namespace

Result<RunPlan> plan_run(const RunRequest& request, const api::Launched& launched) {
  const auto compiled = policy::compile(launched.policy);
  if (!compiled) return failure(compiled.error());
  const policy::Policy& policy = **compiled;

  const Path workspace = request.launch.command.workspace;
  const auto read = host_paths(policy.sandbox.read, workspace);
  const auto write = host_paths(policy.sandbox.write, workspace);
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
               .authority = authorities_of(launched),
               .ports = gate_ports(policy, launched.skills, request.publish),
               .host = host,
               .image = command.image,
               .limits = policy.sandbox.limits,
               .docker = *docker,
               .label = launched.agent.text + "/" + launched.exec.text},
      .invocation = {.arguments = request.launch.command.arguments,
                     .environment = environment_of(**provider, launched, policy.sandbox, host),
                     .folder = working_folder(workspace),
                     .timeout = request.launch.timeout},
      .publish = request.publish};
  sandbox::add_skill_tools(launched.skills, request.home.agent_home(launched.agent.text), plan.spec,
                           plan.invocation.environment);
  return plan;
}

}  // namespace tipstaff::cli
