// From `run`'s command line to a launch that the daemon has recorded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/rpc/client.hpp"
#include "adapters/sandbox/environment.hpp"
#include "tools/cli/workspace_agent.hpp"

namespace tipstaff::cli {

/// As typed.
struct RunOptions {
  std::optional<std::string> policy;
  std::optional<std::string> agent;
  std::optional<std::string> workspace;
  std::string sandbox;
  std::optional<std::string> image;
  std::optional<std::string> timeout;
  std::vector<std::string> publish;
  std::vector<std::string> command;
  bool unattended = false;
  bool rerun = false;
  /// `tipstaff mcp` has started this process.
  bool gateway = false;
};

/// Checked, before any daemon is started for it.
struct RunRequest {
  os::Home home;
  /// Unused under an agent's token.
  AgentName agent;
  std::optional<PolicySource> policy;
  api::Launch launch;
  std::vector<std::uint16_t> publish;
  /// The caller's variables. For a re-run they are those of the first run, not this process's.
  sandbox::Environment environment;
};

Result<RunRequest> read_run_request(const RunOptions& options);

Result<rpc::Launched> launch(const RunRequest& request);

}  // namespace tipstaff::cli
