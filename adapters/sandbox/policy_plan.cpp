#include "adapters/sandbox/policy_plan.hpp"

#include <algorithm>

#include "adapters/os/home.hpp"
#include "adapters/sandbox/host_ports.hpp"
#include "kernel/policy/network.hpp"

namespace tipstaff::sandbox {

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
    ports.merge(listening_ports());
  }

  for (const std::uint16_t port : published) {
    ports.erase(port);
  }
  if (ports.size() > most_ports) ports.erase(std::next(ports.begin(), most_ports), ports.end());
  return ports;
}

std::string authorities_of(const api::Launched& launched) {
  std::string pem = launched.authority;
  for (const Authority& authority : launched.policy.authorities) {
    pem += authority.pem;
  }
  return pem;
}

Environment environment_of(const Provider& provider, const api::Launched& launched,
                           const policy::SandboxRules& rules, Environment host) {
  std::vector<std::string> passed = rules.env;
  for (const auto& [name, value] : rules.variables) {
    host[name] = value;
    passed.push_back(name);
  }

  Environment environment = environment_for(provider, host, passed);
  for (const auto& [name, value] : launched.environment) {
    environment[name] = value;
  }
  return environment;
}

}  // namespace tipstaff::sandbox
