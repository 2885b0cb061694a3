#pragma once

#include <cstdint>
#include <set>

namespace tipstaff::sandbox {

/// The TCP ports on which something listens in the caller's network namespace.
std::set<std::uint16_t> listening_ports();

}  // namespace tipstaff::sandbox
