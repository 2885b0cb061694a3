#pragma once

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Comes before opening a session. At the agent's limit it closes the one that has gone longest
/// without a holder, so that a harness which never closes any is not locked out. It refuses when
/// all are in use.
Answer<void> make_room(const Bearer& bearer, const AgentName& agent);

}  // namespace tipstaff::capabilities
