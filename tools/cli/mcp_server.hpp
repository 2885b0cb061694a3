// From `mcp`'s command line to the server that it is to front.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::cli {

/// As typed.
struct McpOptions {
  std::optional<std::string> policy;
  std::optional<std::string> agent;
  std::optional<std::string> workspace;
  std::optional<std::string> sandbox;
  std::optional<std::string> image;
  std::optional<std::string> name;
  std::string daemon_timeout = "30s";
  bool wrap = false;

  std::vector<std::string> command;
  std::optional<std::string> url;
  std::optional<std::string> bearer;
  std::vector<std::string> headers;
  std::optional<std::string> server;
};

struct ServerChoice {
  std::string name;
  /// It speaks MCP on its standard streams.
  std::vector<std::string> command;
};

Result<ServerChoice> choose_server(const McpOptions& options);

/// It goes by the working folder and not the workspace, since a client starts all its servers in
/// one folder, and they must have one agent.
AgentName agent_of_gateway(const McpOptions& options);

}  // namespace tipstaff::cli
