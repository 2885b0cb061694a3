// `tipstaff exec` and `tipstaff turn`: a session's sandboxes and turns, for whoever has a token.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "adapters/os/files.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/text/time.hpp"
#include "kernel/text/toml.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/exec_relay.hpp"
#include "tools/cli/run_streams.hpp"

namespace tipstaff::cli {
namespace {

struct ExecOptions {
  api::SandboxOptions sandbox;
  api::ExecRequest request;
  std::string phase = "run";
  std::optional<std::string> timeout;
  bool identity = false;
  std::vector<std::string> documents;
  bool close = false;
  bool here = false;
};

struct TokenSession {
  rpc::Session session;
  /// It was opened or found for this command, rather than named by the token.
  bool ours = false;
};

/// An agent's token gives the conversation of that name, or a new session for no name.
Answer<TokenSession> session_by_token(const std::string& conversation) {
  if (std::getenv("TIPSTAFF_TOKEN") == nullptr && std::getenv("TIPSTAFF_API") == nullptr) {
    return refused(RefusalCode::forbidden,
                   "this acts as an agent, and needs its token: export "
                   "TIPSTAFF_TOKEN=$(tipstaff agent add NAME --policy FILE)");
  }
  const auto login = rpc::log_in();
  if (!login) return refused(login.error());
  if (auto session = login->session()) return TokenSession{std::move(*session)};

  auto agent = login->agent();
  if (!agent) return refused(agent.error());
  auto session = conversation.empty() ? agent->open_session().map(&rpc::OpenedSession::session)
                                      : agent->conversation(conversation);
  if (!session) return refused(session.error());
  return TokenSession{std::move(*session), true};
}

Result<api::ExecRequest> read_exec_request(const ExecOptions& options) {
  api::ExecRequest request = options.request;
  const auto phase = text::one_of<SandboxPhase>({"run", "provision", "cleanup"})(options.phase);
  if (!phase) return failure("--phase: " + phase.error());
  request.phase = *phase;

  if (options.timeout) {
    const auto timeout = text::parse_duration(*options.timeout);
    if (!timeout) return failure("--timeout: " + timeout.error());
    request.timeout = *timeout;
  }

  api::Introduction introduction;
  for (const std::filesystem::path path : options.documents) {
    auto text = os::read_file(path, mebibyte);
    if (!text) return failure("--identity-file: " + text.error());
    introduction.documents.push_back({path.filename(), std::move(*text)});
  }
  if (options.identity || !options.documents.empty()) request.identity = std::move(introduction);
  return request;
}

Result<int> exec_for(rpc::Session& session, const ExecOptions& options,
                     const api::ExecRequest& request) {
  if (options.here) return exec_here(session, request.arguments);

  auto sandbox = session.open_sandbox(options.sandbox);
  if (!sandbox) return failure(sandbox.error());
  auto status = request.arguments.empty() ? 0 : exec_in_sandbox(*sandbox, request);
  if (options.close) {
    if (const auto closed = sandbox->close(); !closed && status) return failure(closed.error());
  }
  return status;
}

Result<int> exec_command(const ExecOptions& options) {
  std::signal(SIGCHLD, SIG_DFL);
  if (options.request.arguments.empty() && !options.close) {
    return failure("name a command: tipstaff exec -- COMMAND");
  }
  const auto request = check_streams().and_then([&] { return read_exec_request(options); });
  if (!request) return failure(request.error());

  const std::string& name = options.sandbox.name;
  auto found = session_by_token(name.empty() ? "" : "sandbox " + name);
  if (!found) return failure(found.error());

  auto status = exec_for(found->session, options, *request);
  if (found->ours && (name.empty() || options.close)) std::ignore = found->session.close();
  return status;
}

Result<int> begin_turn_command(const std::string& conversation, const std::string& lifetime) {
  const auto duration = text::parse_duration(lifetime);
  if (!duration) return failure("--for: " + duration.error());

  const auto turn = session_by_token("turns " + conversation).and_then([&](TokenSession found) {
    return found.session.begin_turn(*duration);
  });
  if (!turn) return failure(turn.error());
  fmt::print("{}\n", turn->facts.token);
  return 0;
}

Result<int> end_turn_command() {
  auto session = rpc::log_in().and_then(&rpc::Login::session);
  const auto state = session.and_then([](rpc::Session found) { return found.describe(); });
  if (!state) return failure(state.error());
  if (state->turn_ends == Instant{}) return failure("$TIPSTAFF_TOKEN is not a turn's token");

  if (const auto closed = session->close(); !closed) return failure(closed.error());
  return 0;
}

void add_sandbox_options(CLI::App& exec, ExecOptions& options) {
  CLI::Option* here = exec.add_flag(
      "--here", options.here, "Ask the gate, run the command right here, and report how it ended");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return exec.add_option(name, value, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->excludes(here);
  };

  CLI::Option* in =
      add("--in", options.sandbox.name, "NAME", "Use the sandbox of this name, and keep it");
  exec.add_flag("--close", options.close, "With --in: delete the sandbox afterwards")->needs(in);
  add("--sandbox", options.sandbox.provider, "bwrap|docker|subprocess", "The kind of sandbox");
  add("--image", options.sandbox.image, "IMAGE", "One of the policy's images");
  add("--mount", options.sandbox.mounts, "NAME", "One of the policy's mounts");
  add("--phase", options.phase, "provision|run|cleanup", "Whose mounts and network rules it gets");
  add("--folder", options.request.folder, "DIR", "Where it starts (default: /workspace)");
  add("--env", options.request.environment, "NAME=VALUE", "Set a variable. It is recorded");
  add("--timeout", options.timeout, "TIME", "Kill it after this long (default: the policy's most)");
  exec.add_flag("--identity", options.identity, "Begin its input with a line that says who it is")
      ->excludes(here);
  add("--identity-file", options.documents, "FILE", "Put this document in that line");
}

}  // namespace

void add_exec(CLI::App& app, std::span<char*> typed) {
  auto options = std::make_shared<ExecOptions>();
  CLI::App& exec =
      *app.add_subcommand("exec", "Have the daemon run a command for the agent of $TIPSTAFF_TOKEN");
  add_sandbox_options(exec, *options);
  CLI::Option* command = exec.add_option("command", "The command and its arguments, after --");
  command->expected(-1)->allow_extra_args()->take_all();
  exec.positionals_at_end();
  exec.footer("Exits as `run` does.");

  const auto body = [options, typed, command, &exec] {
    const auto words = typed.last(std::ranges::count(exec.parse_order(), command));
    options->request.arguments.assign(words.begin(), words.end());
    return exec_command(*options);
  };
  on_run(exec, body, run_refused);
}

void add_turn_commands(CLI::App& app) {
  CLI::App& turn = *app.add_subcommand("turn", "Tokens that last one turn of a conversation");
  turn.require_subcommand(1);

  auto conversation = std::make_shared<std::string>();
  auto lifetime = std::make_shared<std::string>("10m");
  CLI::App& begin = *turn.add_subcommand("begin", "End the last turn, and print the next's token");
  begin.add_option("--conversation", *conversation, "With an agent's token: which one")
      ->type_name("NAME");
  begin.add_option("--for", *lifetime, "When it ends at the latest (default: 10m)")
      ->type_name("TIME");
  on_run(begin, [=] { return begin_turn_command(*conversation, *lifetime); });

  on_run(*turn.add_subcommand("end", "End the turn whose token is $TIPSTAFF_TOKEN"),
         end_turn_command);
}

}  // namespace tipstaff::cli
