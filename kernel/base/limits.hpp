#pragma once

#include <cstddef>
#include <cstdint>

namespace tipstaff {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

/// The bounds on what an agent can make Tipstaff hold. The daemon's settings can change each.
struct Limits {
  std::size_t http_head = 64 * kibibyte;
  /// How much of a request's body is held and hashed while a person is asked.
  std::size_t held_body = mebibyte;
  std::size_t tool_arguments = 8 * mebibyte;
  std::size_t json_depth = 128;
  std::uint32_t pending_questions = 1000;
  /// For each agent, with its delegates and sandboxes.
  std::uint32_t sessions = 1000;
  std::size_t connections = 1024;
  /// For each agent, over all its sandboxes and tokens.
  std::size_t agent_connections = 4096;
  /// For each agent, in each place where its requests wait.
  std::size_t agent_backlog = 64 * mebibyte;
  std::size_t policy_size = 8 * mebibyte;
  std::size_t policy_rules = 100'000;
  /// A package is a skill or a plugin.
  std::size_t package_size = 200 * mebibyte;
  std::size_t package_files = 20'000;
};

}  // namespace tipstaff
