// The capability that a command needs, from the daemon of the home that the environment names.
#pragma once

#include "adapters/rpc/client.hpp"

namespace tipstaff::cli {

Result<rpc::Person> as_person();
Result<rpc::Auditor> as_auditor();

/// Waits for the next daemon. It starts none, or whoever waits would undo every `stop`.
Answer<rpc::Login> rejoin();

}  // namespace tipstaff::cli
