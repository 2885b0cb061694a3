// `tipstaff hook claude-code`.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "adapters/hook/claude_code.hpp"
#include "adapters/hook/claude_settings.hpp"
#include "adapters/os/files.hpp"
#include "kernel/text/time.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/policy_file.hpp"
#include "tools/cli/run_request.hpp"
#include "tools/cli/session_gate.hpp"

namespace tipstaff::cli {
namespace {

/// For a daemon that accepts a call and never answers it.
constexpr Duration longest_silence = std::chrono::seconds{30};

struct HookOptions {
  std::optional<std::string> policy;
  std::optional<std::string> agent;
  std::optional<std::string> timeout;
  std::string settings = ".claude/settings.local.json";
  bool install = false;
};

volatile std::sig_atomic_t hook_interrupted = 0;

void block_on_silence(int /*signal*/) {
  constexpr std::string_view why = "tipstaff: refused, because the daemon does not answer\n";
  std::ignore = ::write(STDERR_FILENO, why.data(), why.size());
  ::_exit(hook_blocks);
}

/// Under the ten minutes after which Claude Code goes on without a hook's answer.
Result<Duration> patience_of(const HookOptions& options) {
  return text::parse_duration(options.timeout.value_or("9m")).map_error([](const auto& cause) {
    return "--timeout: " + cause;
  });
}

/// A sandbox has its session already, and with it its agent and policy.
Answer<rpc::Session> reach_conversation(const HookOptions& options, const text::JsonView& event) {
  const auto askable = os::find_home().and_then(check_no_passphrase);
  if (!askable) return refused(RefusalCode::forbidden, askable.error());
  const auto login = rpc::log_in();
  if (!login) return refused(login.error());
  if (auto session = login->session()) return session;

  const std::string id = event["session_id"].string();
  if (id.empty()) return refused(RefusalCode::invalid, "the hook's input has no session_id");
  const std::string name = "claude-code " + id;

  auto person = login->person();
  if (!person) {
    if (options.policy || options.agent) {
      return refused(RefusalCode::forbidden, "only a person chooses --policy or --agent");
    }
    return login->agent().and_then([&](rpc::Agent agent) { return agent.conversation(name); });
  }

  std::optional<PolicySource> policy;
  if (options.policy) {
    auto loaded = load_policy(*options.policy);
    if (!loaded) return refused(RefusalCode::invalid, loaded.error());
    policy = std::move(*loaded);
  }

  // The working folder follows the agent's `cd`, and the agent must not change with it.
  const char* project = std::getenv("CLAUDE_PROJECT_DIR");
  const AgentName agent =
      options.agent
          ? AgentName{*options.agent}
          : agent_of_workspace(std::filesystem::canonical(project == nullptr ? "." : project));
  return person->conversation(agent, policy, name);
}

Result<int> answer_hook(const HookOptions& options, Duration patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const auto silence = std::chrono::ceil<std::chrono::seconds>(
      std::min<Duration>(longest_silence, patience + std::chrono::seconds{2}));
  const auto keep_waiting = [&] {
    ::alarm(silence.count());
    return hook_interrupted == 0 && std::chrono::steady_clock::now() < deadline;
  };
  std::signal(SIGALRM, block_on_silence);
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    std::signal(number, [](int) { hook_interrupted = 1; });
  }
  keep_waiting();

  const auto input = os::read_all(STDIN_FILENO, "the hook's input", 64 * mebibyte);
  if (!input) return failure(input.error());
  const auto event = text::JsonView::parse(*input);
  if (!event) return failure("cannot read the hook's input: " + event.error());

  SessionGate gate{[&] { return reach_conversation(options, *event); }};
  const auto reply = hook::answer_claude_code(gate, *event, keep_waiting);
  if (!reply) return failure("refused, because Tipstaff could not decide: " + reply.error());

  fmt::print("{}", reply->output);
  fmt::print(stderr, "{}", reply->objection);
  return reply->objection.empty() ? 0 : hook_blocks;
}

Result<int> install_hook(const HookOptions& options, Duration patience) {
  std::vector<std::string> command{os::program_folder() / "tipstaff", "hook", "claude-code"};
  if (options.agent) command.insert(command.end(), {"--agent", *options.agent});
  if (options.timeout) command.insert(command.end(), {"--timeout", *options.timeout});
  if (options.policy) {
    const auto policy = load_policy(*options.policy);
    if (!policy) return failure(policy.error());
    command.insert(command.end(), {"--policy", policy->path});
  }

  return hook::install_claude_code(options.settings, command, patience).map([&] {
    fmt::print("The hook is in {}. Answer its questions with: tipstaff watch\n", options.settings);
    return 0;
  });
}

}  // namespace

void add_hook_command(CLI::App& app) {
  auto options = std::make_shared<HookOptions>();
  CLI::App& hook = *app.add_subcommand("hook", "Put an agent's own tools behind the gate");
  hook.require_subcommand(1);

  CLI::App& claude = *hook.add_subcommand("claude-code", "Answer a hook event of Claude Code");
  CLI::Option* install =
      claude.add_flag("--install", options->install, "Add the hook to Claude Code's settings");
  claude.add_option("--settings", options->settings, "Where to install it")
      ->type_name("FILE")
      ->capture_default_str()
      ->needs(install);
  claude.add_option("--policy", options->policy, "The policy, outside `tipstaff run`")
      ->type_name("FILE");
  claude.add_option("--agent", options->agent, "The agent, outside `tipstaff run`")
      ->type_name("NAME");
  claude.add_option("--timeout", options->timeout, "The longest wait for a person (default: 9m)")
      ->type_name("TIME");
  claude.footer("Exits with 2, which blocks the tool, on a denial and on every error.");

  const auto body = [options] {
    return patience_of(*options).and_then([&](Duration patience) {
      return options->install ? install_hook(*options, patience) : answer_hook(*options, patience);
    });
  };
  on_run(claude, body, hook_blocks);
}

}  // namespace tipstaff::cli
