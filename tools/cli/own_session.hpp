#pragma once

#include <functional>

#include "adapters/rpc/client.hpp"

namespace tipstaff::cli {

/// Runs `body` in the session of the sandbox or the token. An agent's token gets a new session,
/// which is closed afterwards.
Result<int> in_own_session(const rpc::Login& login,
                           const std::function<Result<int>(rpc::Session&)>& body);

}  // namespace tipstaff::cli
