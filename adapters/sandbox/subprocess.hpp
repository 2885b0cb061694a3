// The provider that confines nothing, for development. The command runs on the host as the caller.
// It keeps the deadline, and the gate serves the clients that follow the proxy variables.
#pragma once

#include "adapters/sandbox/sandbox.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

Result<Sandbox> open_subprocess(const Spec& spec);

}  // namespace tipstaff::sandbox
