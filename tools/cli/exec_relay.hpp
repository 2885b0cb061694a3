// The two ways in which `tipstaff exec` has a command run. Each gives the status to exit with.
#pragma once

#include <string>
#include <vector>

#include "adapters/rpc/client_sandbox.hpp"

namespace tipstaff::cli {

/// Joins this process's streams and signals to a command in the daemon's sandbox.
Result<int> exec_in_sandbox(rpc::Sandbox& sandbox, const api::ExecRequest& request);

/// Asks the gate, runs the command as a child of this process, and reports how it ended.
Result<int> exec_here(rpc::Session& session, const std::vector<std::string>& command);

}  // namespace tipstaff::cli
