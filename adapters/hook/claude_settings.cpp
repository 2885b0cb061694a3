#include "adapters/hook/claude_settings.hpp"

#include <fmt/core.h>

#include "adapters/os/files.hpp"
#include "kernel/action/action.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/text/json_view.hpp"

namespace tipstaff::hook {
namespace {

using text::JsonView;

constexpr std::string_view block_on_failure = "|| exit 2";

// Claude Code lets a call go on when a hook times out, crashes or is not found. So it is given
// longer than the hook takes, and every failure becomes status 2, which blocks.
std::string group_for(const std::vector<std::string>& command, Duration patience) {
  const auto timeout = std::chrono::ceil<std::chrono::seconds>(patience) + std::chrono::minutes{1};

  std::string line;
  for (const std::string& word : command) {
    line += shell_word(word) + " ";
  }
  return fmt::format(
      R"({{"hooks":[{{"type":"command","command":{},"timeout":{},"onFailure":"block"}}]}})",
      json_string(line.append(block_on_failure)), timeout.count());
}

/// A line that also runs something else is the user's.
bool is_ours(const JsonView& hook) {
  std::string command = hook["command"].string();
  if (command.ends_with(block_on_failure)) command.resize(command.size() - block_on_failure.size());

  bool quoted = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (c == '\'') quoted = !quoted;
    if (quoted) continue;
    if (c == '\\') ++at;
    if (c == ';' || c == '&' || c == '|' || c == '\n') return false;
  }
  return command.find("tipstaff hook claude-code") != std::string::npos ||
         command.find("tipstaff' hook claude-code") != std::string::npos;
}

std::vector<std::string> groups_of_others(const JsonView& groups) {
  std::vector<std::string> kept;
  for (const JsonView& group : groups.items()) {
    const std::vector<JsonView> hooks = group["hooks"].items();
    std::vector<std::string> others;
    for (const JsonView& hook : hooks) {
      if (!is_ours(hook)) others.emplace_back(hook.raw());
    }

    if (others.size() == hooks.size()) {
      kept.emplace_back(group.raw());
    } else if (!others.empty()) {
      kept.push_back(group.with("hooks", text::json_array(others)));
    }
  }
  return kept;
}

Result<std::string> merged(std::string_view text, const std::string& group) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const bool blank = text.find_first_not_of(" \t\r\n") == std::string_view::npos;
  const auto settings = JsonView::parse(blank ? "{}" : text);
  if (!settings) return failure(settings.error());
  if (!settings->is_object()) return failure("it is not a JSON object");

  const JsonView old = (*settings)["hooks"];
  if (old && !old.is_object()) return failure(R"(its "hooks" is not an object)");
  if ((*settings)["disableAllHooks"].raw() == "true") {
    return failure("it sets disableAllHooks, so the hook would never run");
  }

  std::string hooks{old ? old.raw() : "{}"};
  for (const char* event :
       {"PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"}) {
    if (old[event] && !old[event].is_array()) {
      return failure(fmt::format("its hooks.{} is not a list", event));
    }
    std::vector<std::string> groups = groups_of_others(old[event]);
    groups.push_back(group);
    hooks = JsonView::parse(hooks).value().with(event, text::json_array(groups));
  }

  const std::string whole = settings->with("hooks", hooks);
  return JsonView::parse(whole).map([](const JsonView& json) { return json.indented() + "\n"; });
}

}  // namespace

Result<void> install_claude_code(const std::filesystem::path& settings,
                                 const std::vector<std::string>& command, Duration patience) {
  namespace fs = std::filesystem;

  // A link stays a link, as those who keep their settings in a repository have it.
  const fs::path file = fs::weakly_canonical(fs::absolute(settings));
  const fs::file_status before = fs::status(file);
  const auto text = fs::exists(before) ? os::read_file(file) : Result<std::string>{};
  if (!text) return failure(text.error());

  const auto changed = merged(*text, group_for(command, patience));
  if (!changed) {
    return failure(fmt::format("{} is left as it is: {}", settings.string(), changed.error()));
  }
  fs::create_directories(file.parent_path());
  return os::write_private_file(file, *changed).map([&] {
    if (fs::exists(before)) fs::permissions(file, before.permissions());
  });
}

}  // namespace tipstaff::hook
