#pragma once

#include <string>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Keeps a whole agent tainted for at least that long: its own traffic, the sessions that it has
/// open and those that it opens. It is all that a taint token gives.
void hold_taint(const Bearer& bearer, const AgentName& agent, const std::string& cause,
                Duration at_least, Then<void> then);

}  // namespace tipstaff::capabilities
