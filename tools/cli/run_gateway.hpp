// A launcher's side of its line to `tipstaff mcp`. adapters/mcp/server_process.hpp has the other.
#pragma once

#include "schemas/api.values.hpp"

namespace tipstaff::cli {

/// Hands the gateway its session, and ties this process's life to the gateway's.
void greet_gateway(const api::Launched& launched);

/// Tells the gateway that the server has ended, and waits until it has reported the last results.
void outlast_gateway();

}  // namespace tipstaff::cli
