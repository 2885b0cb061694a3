#pragma once

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Comes before opening a session. At the agent's limit it closes the one that has gone longest
/// without a holder, so that a harness which never closes any is not locked out. It refuses when
/// all are in use.
Answer<void> make_room(const Bearer& bearer, const AgentName& agent);

/// About what the command takes in a record.
std::size_t size_of(const Command& command);

/// Refuses a long command while those that the agent has running, parked or left undone fill its
/// backlog. Short ones are bounded by their number, and an approved one makes room by running.
Answer<void> check_room_for(const Command& command, const Bearer& bearer, const AgentName& agent);

}  // namespace tipstaff::capabilities
