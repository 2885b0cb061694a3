#include "kernel/tool/claude_code.hpp"

#include <algorithm>
#include <initializer_list>

#include "kernel/text/ascii.hpp"

namespace tipstaff::tool {
namespace {

bool is_among(std::string_view tool, std::initializer_list<std::string_view> tools) {
  return std::ranges::find(tools, tool) != tools.end();
}

bool mentions(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

/// The files that say which hooks and servers run.
bool is_configuration(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  if (is_among(name, {".mcp.json", ".claude.json"})) return true;
  return is_among(name, {"settings.json", "settings.local.json"}) && mentions(path, {".claude/"});
}

}  // namespace

Traits claude_code_traits(std::string_view tool, const text::JsonView& input) {
  if (is_among(tool, {"Read", "Grep", "Glob", "LS", "LSP", "NotebookRead"})) {
    return {.reads_private = true};
  }
  if (is_among(tool, {"Write", "Edit", "MultiEdit", "NotebookEdit"})) {
    return {.high_risk = is_configuration(input["file_path"].string()), .reads_private = true};
  }

  // A command can do anything. Only one that plainly fetches counts as reading untrusted content,
  // or else every second command would ask.
  if (is_among(tool, {"Bash", "PowerShell", "Monitor"})) {
    const bool fetches = mentions(input["command"].string(),
                                  {"://", "curl ", "wget ", "gh issue", "gh pr", "gh api"});
    return {.reads_private = true, .reads_untrusted = fetches, .sink = true};
  }
  if (is_among(tool, {"WebSearch", "ListMcpResourcesTool"})) return {.reads_untrusted = true};

  // These stay within the conversation. A subagent's own calls each come to the hook.
  if (is_among(tool,
               {"Agent",     "AskUserQuestion", "BashOutput",    "CronCreate",   "CronDelete",
                "CronList",  "EnterPlanMode",   "EnterWorktree", "ExitPlanMode", "ExitWorktree",
                "KillShell", "ScheduleWakeup",  "Skill",         "SlashCommand", "StructuredOutput",
                "Task",      "TaskCreate",      "TaskGet",       "TaskList",     "TaskOutput",
                "TaskStop",  "TaskUpdate",      "TodoWrite",     "ToolSearch"})) {
    return {};
  }

  // WebFetch, a server's tools, and whatever a later version brings.
  return {.reads_untrusted = true, .sink = true};
}

bool attaches_file(std::string_view prompt) {
  for (auto at = prompt.find('@'); at < prompt.size() - 1; at = prompt.find('@', at + 1)) {
    if ((at == 0 || !text::is_alphanumeric(prompt[at - 1])) && prompt[at + 1] != ' ') return true;
  }
  return false;
}

}  // namespace tipstaff::tool
