// What a policy puts into a sandbox, whether `run` makes it or the daemon.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "adapters/sandbox/providers.hpp"
#include "kernel/policy/policy.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::sandbox {

/// A policy's paths start at the user's home after "~", and otherwise at the workspace.
Result<std::vector<Path>> host_paths(const std::vector<std::string>& written,
                                     const Path& workspace);

/// The ports that stand for the world outside. A server inside cannot have them.
std::set<std::uint16_t> gate_ports(const policy::Policy& policy,
                                   const std::vector<SkillSetup>& skills,
                                   const std::vector<std::uint16_t>& published);

/// The policy's own authorities are for tunnels that the gate does not inspect.
std::string authorities_of(const api::Launched& launched);

Environment environment_of(const Provider& provider, const api::Launched& launched,
                           const policy::SandboxRules& rules, Environment host);

}  // namespace tipstaff::sandbox
