// The bubblewrap provider. It needs no privilege, and never falls back to anything weaker.
#pragma once

#include "adapters/sandbox/sandbox.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

Result<Sandbox> open_bubblewrap(const Spec& spec);

/// Makes an empty sandbox and drops it. A failure names the cause and the fix.
Result<void> probe_bubblewrap();

/// What a trial sandbox could be limited in, as words, or why it could not be.
Result<std::string> probe_limits();

}  // namespace tipstaff::sandbox
