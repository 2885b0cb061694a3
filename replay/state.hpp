// What was live at one point of a log: questions, grants, leases, execs and sessions.
#pragma once

#include <string>

#include "kernel/machine/history.hpp"

namespace tipstaff::replay {

/// `agent` narrows it, unless empty.
std::string state_text(const History& history, const std::string& agent);
std::string state_json(const History& history, const std::string& agent);

}  // namespace tipstaff::replay
