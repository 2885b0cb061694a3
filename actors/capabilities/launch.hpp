// Launching a command, which a person and an agent do in the same way.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actors/capabilities/exec.hpp"

namespace tipstaff::capabilities {

/// Where a sandbox finds its door, on its own loopback.
constexpr std::uint16_t sandbox_door_port = 3129;

/// About what Linux lets a program be given.
constexpr std::size_t longest_command = 2 * mebibyte;

struct Launched {
  api::Launched facts;
  /// Null when the command was denied.
  std::shared_ptr<Exec> exec;
  /// The one that binds it. Null when it was denied.
  std::shared_ptr<const policy::Policy> policy;
};

/// What the launching capability adds to the caller's request.
struct LaunchTerms {
  AgentName agent;
  Principal by = Principal::agent;
  std::optional<Digest> policy;
  /// The session whose sandbox it is.
  std::optional<SessionId> parent;
  /// The parked question for which the command runs again.
  std::optional<ApprovalId> resumes;
  /// The policy that will be in force, where the gate does not have it yet.
  std::shared_ptr<const policy::Policy> compiled;
  /// Inputs that the launch depends on. They share its fsync.
  std::vector<Message> first;
  /// The daemon is the launcher.
  bool hosted = false;
  /// The id of the sandbox in which it then runs the command.
  std::string sandbox;
};

/// Every file that has served as the agent's policy or CA.
std::vector<std::string> policy_files(const gate::Gate& gate);

void launch_exec(const Bearer& bearer, LaunchTerms terms, api::Launch request, Then<Launched> then);

}  // namespace tipstaff::capabilities
