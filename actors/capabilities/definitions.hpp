// The definitions of served tools. The gate pins their digests, and their texts are kept beside the
// log.
#pragma once

#include <string>

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Binds a described call to the server and the definition that it came with, if any. Any thread
/// may call it.
Answer<void> bind_definition(actors::Log& log, const Limits& limits, const api::Call& call,
                             Action& action);

/// What a person is shown for a call of a changed tool: its arguments, and both definitions.
Answer<std::string> show_change(const Bearer& bearer, const AgentName& agent, const ToolCall& call,
                                const std::string& arguments);

}  // namespace tipstaff::capabilities
