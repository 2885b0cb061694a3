// `tipstaff mcp`. The gateway stays outside the server's sandbox, which `tipstaff run` carries.
#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "adapters/mcp/serve.hpp"
#include "adapters/rpc/patience.hpp"
#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/spec.hpp"
#include "kernel/text/time.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/mcp_server.hpp"
#include "tools/cli/session_gate.hpp"

namespace tipstaff::cli {
namespace {

std::vector<std::string> launcher_for(const McpOptions& options,
                                      const std::vector<std::string>& command) {
  std::vector<std::string> words{os::program_folder() / "tipstaff", "run", "--gateway"};
  const auto pass = [&](const char* option, const std::optional<std::string>& value) {
    if (value) words.insert(words.end(), {option, *value});
  };
  pass("--policy", options.policy);
  pass("--workspace", options.workspace);
  pass("--sandbox", options.sandbox);
  pass("--image", options.image);
  if (options.agent || std::getenv("TIPSTAFF_TOKEN") == nullptr) {
    pass("--agent", agent_of_gateway(options).text);
  }
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

Result<int> front(const McpOptions& options, const ServerChoice& choice, SessionGate& gate,
                  mcp::ServerProcess& server) {
  const mcp::GatewayOptions gateway{.server = options.name.value_or(choice.name),
                                    .wrap = options.wrap};
  return mcp::serve(gate, gateway, server).map([&] { return server.stop(); });
}

Result<int> front_in_new_sandbox(const McpOptions& options, const ServerChoice& choice,
                                 const os::Home& home, Duration patience) {
  auto launcher = mcp::ServerProcess::start(launcher_for(options, choice.command), true);
  if (!launcher) return failure(launcher.error());

  // Without a token, the launcher has said why.
  const auto token = launcher->read_token(patience);
  if (!token) return failure(token.error());
  if (token->empty()) return run_refused;

  SessionGate gate{
      [&] { return rpc::log_in(home, {.token = *token}).and_then(&rpc::Login::session); }};
  return front(options, choice, gate, *launcher);
}

/// Under `tipstaff run`, where the server has the agent's own sandbox and session.
Result<int> front_in_this_sandbox(const McpOptions& options, const ServerChoice& choice) {
  if (options.policy || options.agent || options.workspace || options.sandbox || options.image) {
    fmt::print(stderr,
               "tipstaff: in a sandbox, a server has that sandbox and its policy. The "
               "options that choose others are ignored\n");
  }
  SessionGate gate{[] { return rpc::log_in().and_then(&rpc::Login::session); }};
  if (const auto reached = gate.connect(); !reached) return failure(reached.error().message);

  // The server could otherwise write to the client, through this process's entries in /proc.
  ::prctl(PR_SET_DUMPABLE, 0);
  auto server = mcp::ServerProcess::start(choice.command, false);
  if (!server) return failure(server.error());
  return front(options, choice, gate, *server);
}

/// $TIPSTAFF_API does not tell: it can be set on the host, and clients drop it for their servers.
bool is_in_sandbox() {
  std::error_code error;
  return std::filesystem::exists(sandbox::Path{sandbox::provided_folder} / "ca-bundle.pem", error);
}

Result<int> run_gateway(const McpOptions& options) {
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);

  const auto patience = text::parse_duration(options.daemon_timeout);
  if (!patience) return failure("--daemon-timeout: " + patience.error());
  const rpc::Patience with_the_daemon{*patience};

  const bool confined = is_in_sandbox();
  if (confined) {
    ::setenv("TIPSTAFF_API", fmt::format("127.0.0.1:{}", sandbox::session_port).c_str(), 1);
  }

  const auto home = os::find_home();
  const auto choice =
      home.and_then(check_no_passphrase).and_then([&] { return choose_server(options); });
  if (!choice) return failure(choice.error());

  if (confined) return front_in_this_sandbox(options, *choice);
  return front_in_new_sandbox(options, *choice, *home, *patience);
}

}  // namespace

void add_mcp_command(CLI::App& app, std::span<char*> typed) {
  auto options = std::make_shared<McpOptions>();
  CLI::App& mcp = *app.add_subcommand("mcp", "Run an MCP server in a sandbox, behind the gate");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return mcp.add_option(name, value, help)->type_name(type);
  };
  add("--policy", options->policy, "FILE", "The policy for this server and its tools");
  add("--agent", options->agent, "NAME", "The agent to act as (default: this folder's)");
  add("--workspace", options->workspace, "DIR", "The server's writable folder (default: this one)");
  add("--sandbox", options->sandbox, "bwrap|docker", "The kind of sandbox");
  add("--image", options->image, "IMAGE", "The image for a Docker sandbox");
  add("--name", options->name, "NAME", "What to pin its tools under (default: the command or URL)");
  CLI::Option* url = add("--url", options->url, "URL", "Front a streamable HTTP server");
  add("--bearer", options->bearer, "SECRET", "Send this secret as the bearer token")->needs(url);
  add("--header", options->headers, "NAME=SECRET", "Send this secret in a header")
      ->needs(url)
      ->allow_extra_args(false);
  add("--server", options->server, "NAME", "Front a server that a skill has registered");
  add("--daemon-timeout", options->daemon_timeout, "TIME",
      "Refuse a call when the daemon is silent this long (default: 30s)");
  mcp.add_flag("--wrap", options->wrap, "Wrap each result's text in <external_content>");

  CLI::Option* command = mcp.add_option("command", "The server's command, after --");
  command->expected(-1)->allow_extra_args()->take_all();
  mcp.positionals_at_end();
  mcp.footer("Exits with the server's status, or 125 when Tipstaff refuses or fails.");

  const auto body = [options, typed, command, &mcp] {
    const auto words = typed.last(std::ranges::count(mcp.parse_order(), command));
    options->command.assign(words.begin(), words.end());
    return run_gateway(*options);
  };
  on_run(mcp, body, run_refused);
}

}  // namespace tipstaff::cli
