// What was live at one point of a log: questions, grants, leases, execs and sessions.
#pragma once

#include <string>

#include "kernel/machine/history.hpp"

namespace tipstaff::replay {

/// `agent` narrows it, unless empty. What was due to end by `now` is marked as expired: no daemon
/// was running to record that.
std::string state_text(const History& history, Instant now, const std::string& agent);
std::string state_json(const History& history, Instant now, const std::string& agent);

}  // namespace tipstaff::replay
