#pragma once

#include "adapters/mcp/gateway.hpp"
#include "adapters/mcp/server_process.hpp"

namespace tipstaff::mcp {

/// Serves the client on this process's standard streams, until the server ends or a signal comes.
Result<void> serve(actors::ToolGate& gate, const GatewayOptions& options, ServerProcess& server);

}  // namespace tipstaff::mcp
