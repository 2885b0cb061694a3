// A server's content on its way to the model.
#pragma once

#include <string>

#include "actors/ports/tool_gate.hpp"
#include "adapters/mcp/message.hpp"

namespace tipstaff::mcp {

/// What a request asked for.
struct Asked {
  std::string method;
  /// The tool, resource, prompt or task.
  std::string subject;
  bool stateless = false;
};

Asked asked_by(const Message& request);

/// Whether the answer is for a model to read, and so must be reported first.
bool brings_content(const Asked& asked);

/// Reports the response's content, and gives the response that the client is to get. With `wrap`, a
/// tool's text is put inside the gate's wrapper.
std::string admit(actors::ToolGate& gate, const Asked& asked, const Message& response, bool wrap);

}  // namespace tipstaff::mcp
