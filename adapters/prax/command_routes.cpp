// The routes of Prax's sandbox daemon that describe it and run commands.
#include "actors/capabilities/sandbox.hpp"
#include "adapters/prax/sandbox_access.hpp"

namespace tipstaff::prax {
namespace {

using capabilities::Completed;

constexpr std::size_t most_output = 8 * mebibyte;

io::Task<Response> sandbox_health(Visit& visit) {
  const bool ready = check_workspace(visit).has_value();
  co_return json_response({{"status", ready ? "ok" : "sandbox-unreachable"}, {"sandbox", ready}});
}

io::Task<Response> sandbox_capabilities(Visit& /*visit*/) {
  co_return json_response({{"persistent", true},
                           {"shell", true},
                           {"install", false},
                           {"rebuild", false},
                           {"desktop", false},
                           {"browser_cdp", false},
                           {"file_api", true},
                           {"remote", true}});
}

io::Task<Response> runtime_mode(Visit& visit) {
  const std::string provider = visit.prax().image.empty() ? "bubblewrap" : "docker";
  co_return json_response(
      {{"mode", provider + " (only /workspace lasts between commands; no system packages)"}});
}

/// The command and its sandbox end with the request. One that lasted would never let taint lapse.
io::Task<Answer<Completed>> run_to_end(Visit& visit, api::ExecRequest request) {
  const auto errand = co_await open_workspace_errand(visit);
  if (!errand) co_return refused(errand.error());

  const api::SandboxOptions options{.image = visit.prax().image};
  const auto sandbox = co_await io::call<std::shared_ptr<capabilities::Sandbox>>(
      (*errand)->session(), &capabilities::Session::open_sandbox, options);
  if (!sandbox) co_return refused(sandbox.error());

  io::Pending<Answer<Completed>> completed;
  const actors::Subscription running =
      (*sandbox)->run(std::move(request), "", most_output, completed.setter());
  co_return co_await completed.get();
}

/// Tipstaff's own words follow the command's, as they would on a terminal.
std::string errors_of(const Completed& completed) {
  std::string errors = completed.err;
  const auto add = [&errors](std::string_view line) {
    if (!errors.empty() && !errors.ends_with('\n')) errors += '\n';
    if (!line.starts_with("tipstaff:")) errors += "tipstaff: ";
    errors += line;
    if (!errors.ends_with('\n')) errors += '\n';
  };

  for (const std::string& notice : completed.notices) {
    add(notice);
  }
  if (completed.truncated) add("the output was cut at 8 MiB");
  if (completed.exit.ending == Ending::timed_out) add("the command was killed at its deadline");
  if (!completed.exit.detail.empty()) add(completed.exit.detail);
  return errors;
}

io::Task<Response> run_shell(Visit& visit) {
  Body& body = visit.body;
  api::ExecRequest request{.arguments = {"sh", "-c", body.required_text("command")},
                           .timeout = body.seconds("timeout").value_or(std::chrono::seconds{60})};
  if (const auto& mistake = body.mistake())
    co_return problem_of(HttpStatus::unprocessable, *mistake);

  const auto done = co_await run_to_end(visit, std::move(request));
  if (!done) co_return problem_of(done.error());
  if (done->exit.ending == Ending::refused || done->exit.ending == Ending::interrupted) {
    co_return json_response({{"error", errors_of(*done)}, {"exit_code", -1}});
  }
  co_return json_response(
      {{"stdout", done->out}, {"stderr", errors_of(*done)}, {"exit_code", done->exit.status}});
}

io::Task<Response> run_program(Visit& visit) {
  Body& body = visit.body;
  api::ExecRequest request{.arguments = body.texts("cmd"),
                           .folder = body.text("cwd").value_or(""),
                           .timeout = body.seconds("timeout").value_or(std::chrono::seconds{300})};
  for (const auto& [name, value] : body.named_texts("env")) {
    if (name.find('=') != std::string::npos) body.refuse("env", "has a name with = in it");
    request.environment.push_back(name + "=" + value);
  }
  if (request.arguments.empty()) body.refuse("cmd", "must name a program");
  if (const auto& mistake = body.mistake())
    co_return problem_of(HttpStatus::unprocessable, *mistake);

  const boost::json::array arguments(request.arguments.begin(), request.arguments.end());
  const auto done = co_await run_to_end(visit, std::move(request));
  if (!done) co_return problem_of(done.error());
  co_return json_response({{"args", arguments},
                           {"returncode", done->exit.status},
                           {"stdout", done->out},
                           {"stderr", errors_of(*done)}});
}

// Prax gives a model the `error` of a reply, which is how its own daemon reports a failed install.
io::Task<Response> install_package(Visit& /*visit*/) {
  co_return json_response(
      {{"error",
        "the sandbox's system folders are read-only. Install into /workspace, or ask "
        "the user to put the package into the image"}});
}

io::Task<Response> rebuild_image(Visit& /*visit*/) {
  co_return problem_of(HttpStatus::forbidden, "only a person supplies an image");
}

}  // namespace

std::vector<Route> command_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"GET", "/v1/health", agent, Takes::nothing, sandbox_health},
      {"GET", "/v1/capabilities", agent, Takes::nothing, sandbox_capabilities},
      {"GET", "/v1/runtime-mode", agent, Takes::nothing, runtime_mode},
      {"POST", "/v1/shell", agent, Takes::json, run_shell},
      {"POST", "/v1/exec", agent, Takes::json, run_program},
      {"POST", "/v1/packages", agent, Takes::json, install_package},
      {"POST", "/v1/rebuild", agent, Takes::json, rebuild_image},
  };
}

}  // namespace tipstaff::prax
