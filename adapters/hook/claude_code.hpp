// Claude Code's hook events, put to the gate.
#pragma once

#include <functional>
#include <string>

#include "actors/ports/tool_gate.hpp"
#include "kernel/text/json_view.hpp"

namespace tipstaff::hook {

struct Reply {
  /// For standard output. It is empty when there is no objection, because "allow" would skip the
  /// user's own permission prompt.
  std::string output;
  /// Why the call must not run, for the model. Empty when it may.
  std::string objection;
};

/// `keep_waiting` is called each second that a person takes. False withdraws the question.
/// A failure must block the call, too.
Result<Reply> answer_claude_code(actors::ToolGate& gate, const text::JsonView& event,
                                 const std::function<bool()>& keep_waiting);

}  // namespace tipstaff::hook
