#include "adapters/hook/claude_code.hpp"

#include <fmt/core.h>

#include "kernel/action/canonical_json.hpp"
#include "kernel/tool/claude_code.hpp"
#include "kernel/tool/output.hpp"

namespace tipstaff::hook {
namespace {

using text::JsonView;

api::Call call_in(const JsonView& event) {
  const std::string tool = event["tool_name"].string();
  const JsonView input = event["tool_input"];
  return {.tool = tool,
          .arguments = std::string{input.raw()},
          .traits = tool::claude_code_traits(tool, input)};
}

Result<Reply> before_tool(actors::ToolGate& gate, const JsonView& event,
                          const std::function<bool()>& keep_waiting) {
  const api::Call call = call_in(event);
  Answer<api::Ruling> ruling = gate.ask(call);
  while (ruling && ruling->verdict.outcome == Outcome::ask) {
    if (!keep_waiting()) {
      std::ignore = gate.withdraw(ruling->verdict.approval.value_or(ApprovalId{}));
      return Reply{.objection = fmt::format("tipstaff: denied call {}\n  nobody answered in time\n"
                                            "  Try again to ask again.\n",
                                            call.tool)};
    }
    ruling = gate.follow(call, *ruling, std::chrono::seconds{1});
  }
  if (!ruling) return failure(ruling.error().message);
  if (ruling->verdict.outcome != Outcome::allow) return Reply{.objection = ruling->explanation};

  // The hook's part ends as the call is handed over. No later event is sure to come.
  if (ruling->verdict.reason == Reason::approved) {
    std::ignore = gate.finish(ruling->verdict.attempt, {});
  }
  return Reply{};
}

Result<Reply> after_tool(actors::ToolGate& gate, const JsonView& event, const std::string& name) {
  const api::Call call = call_in(event);
  if (!call.traits.reads_untrusted) return Reply{};

  const JsonView response = event["tool_response"];
  const auto content =
      gate.report(call.tool, tool::readable_text(response ? response : event["error"]));
  if (!content) return failure(content.error().message);
  if (content->notice.empty()) return Reply{};

  std::string replaced;
  if (content->scan.result == ScanResult::block && response) {
    replaced = R"(,"updatedToolOutput":)" + tool::blanked(response, content->notice);
  }
  return Reply{.output = fmt::format(
                   R"({{"hookSpecificOutput":{{"hookEventName":"{}","additionalContext":{}{}}}}})",
                   name, json_string(content->notice), replaced)};
}

Result<Reply> before_prompt(actors::ToolGate& gate, const JsonView& event) {
  if (!tool::attaches_file(event["prompt"].string())) return Reply{};

  const auto raised = gate.raise_taint("was given a file in a prompt");
  if (!raised) return failure(raised.error().message);
  return Reply{};
}

}  // namespace

Result<Reply> answer_claude_code(actors::ToolGate& gate, const JsonView& event,
                                 const std::function<bool()>& keep_waiting) {
  const std::string name = event["hook_event_name"].string();
  if (name.empty()) return failure("the hook's input has no hook_event_name");

  if (name == "PreToolUse") return before_tool(gate, event, keep_waiting);
  if (name == "PostToolUse" || name == "PostToolUseFailure") return after_tool(gate, event, name);
  if (name == "UserPromptSubmit") return before_prompt(gate, event);
  return Reply{};
}

}  // namespace tipstaff::hook
