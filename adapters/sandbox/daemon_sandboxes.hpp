// The sandboxes that the daemon runs, each on a thread of its own.
#pragma once

#include <memory>

#include "actors/ports/loop.hpp"
#include "actors/ports/sandboxes.hpp"
#include "actors/ports/skills.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// Deletes what an earlier daemon's sandboxes left. Destroying the result kills every command, and
/// waits until they are gone. The loop must outlive it.
std::unique_ptr<actors::Sandboxes> daemon_sandboxes(actors::Loop& loop, const os::Home& home,
                                                    const DockerOptions& docker,
                                                    actors::SkillCheck check_skills);

}  // namespace tipstaff::sandbox
