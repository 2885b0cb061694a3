// Launching a command, which a person and an agent do in the same way.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/capabilities/exec.hpp"

namespace tipstaff::capabilities {

struct Launched {
  api::Launched facts;
  /// Null when the command was denied.
  std::shared_ptr<Exec> exec;
};

/// What the launching capability adds to the caller's request.
struct LaunchTerms {
  AgentName agent;
  Principal by = Principal::agent;
  std::optional<Digest> policy;
  /// Inputs that the launch depends on. They share its fsync.
  std::vector<Message> first;
};

void launch_exec(const Bearer& bearer, LaunchTerms terms, api::Launch request, Then<Launched> then);

}  // namespace tipstaff::capabilities
