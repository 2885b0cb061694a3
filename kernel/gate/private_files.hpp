// Which files are private: those that a policy names, and those that a tainted session may have
// written. Paths are absolute and free of links. A folder is shared by whoever uses it, so these
// look at every agent's gate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/machine/world.hpp"

namespace tipstaff::gate {

using Paths = std::vector<std::string>;

/// Whether one is the other, or lies below it.
bool overlap(const std::string& one, const std::string& other);
bool overlap(const std::string& path, const Paths& others);

/// `sandbox.private` as absolute paths, if each is inside the workspace and none is all of it.
/// Otherwise a command cannot start clean.
std::optional<Paths> narrow_private_paths(const policy::Policy& policy,
                                          const std::string& workspace);

/// Whether the command is given anything private, and so must be watched or else tainted.
bool is_given_private(const policy::Policy& policy, const Command& command);

/// The marked paths that overlap these folders.
Paths marks_in(const World& world, const Paths& folders);

/// One of these folders that a tainted command is free to write, if there is one.
std::optional<std::string> shared_with_tainted(const World& world, const Paths& folders);

struct HeldStain {
  AgentName agent;
  Stain stain;
};

std::vector<HeldStain> stains_on(const World& world, const Paths& folders);

/// Why reading the file taints, to complete "the session ...". Empty when it does not, or when
/// the policy's private paths are not narrow, so that only the folder as a whole can be private.
std::optional<std::string> cause_of_reading(const World& world, const policy::Policy& policy,
                                            const std::string& workspace, const std::string& path);

/// As a cause names it: from the workspace, where it is inside.
std::string shown_path(const std::string& path, const std::string& workspace);

}  // namespace tipstaff::gate
