// Looks for injections in the tool definitions that a model is about to read. Unlike a result, a
// definition raises no leg and counts against no budget, or every session would start with both.
#pragma once

#include <string>
#include <vector>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Two lists of one length. The model reads a tool's stand-in, or its definition if that is empty.
struct ListedTools {
  std::vector<std::string> definitions;
  std::vector<std::string> stand_ins;
};

/// In bytes, all together.
std::size_t size_of(const std::vector<std::string>& texts);

/// Gives the stand-ins, now with one for each tool that the gate flags or blocks.
void scan_definitions(const Bearer& bearer, const AgentName& agent, const SessionId& session,
                      ListedTools tools, Then<std::vector<std::string>> then);

}  // namespace tipstaff::capabilities
