// `tipstaff run`: the launcher. schemas/exec.capnp has the steps that it takes.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <csignal>

#include "adapters/sandbox/git_guard.hpp"
#include "adapters/sandbox/publisher.hpp"
#include "kernel/text/time.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/run_again.hpp"
#include "tools/cli/run_attachment.hpp"
#include "tools/cli/run_gateway.hpp"
#include "tools/cli/run_request.hpp"
#include "tools/cli/run_skills.hpp"
#include "tools/cli/run_spec.hpp"

namespace tipstaff::cli {
namespace {

/// A failure means that the command never started.
Result<Exit> run_in_sandbox(const RunPlan& plan, const sandbox::GitGuard& git,
                            Attachment& attachment) {
  auto published = sandbox::Publisher::listen(plan.publish);
  if (!published) return failure(published.error());
  if (!plan.provider->warning.empty()) tell(fmt::format("tipstaff: {}\n", plan.provider->warning));
  auto sandbox = plan.provider->open(plan.spec);
  if (!sandbox) return failure(sandbox.error());

  Foreground command{*sandbox, git};
  const sandbox::Publisher publisher{std::move(*published), *sandbox};
  const auto started = attachment.begin(sandbox->listeners(), plan.spec).and_then([&] {
    return command.start(plan.invocation);
  });
  if (!started) return failure(started.error());

  const auto followed = attachment.follow(command);
  Exit exit = command.finish();
  if (!followed) exit.detail = "the command was killed: " + followed.error();
  return exit;
}

int conclude_run(const RunRequest& request, const Exit& exit, Attachment& attachment) {
  if (request.launch.shared) outlast_gateway();
  const auto recorded = attachment.conclude(exit);
  if (exit.ending == Ending::timed_out) {
    tell(fmt::format("tipstaff: timed out after {}\n",
                     text::format_duration(request.launch.timeout)));
  }
  if (!exit.detail.empty()) {
    tell(fmt::format("tipstaff: {}\n", exit.detail));
  } else if (!recorded) {
    tell(fmt::format("tipstaff: the command's end is not in the log: {}\n", recorded.error()));
  }
  return exit.status;
}

Result<int> run_launched(const RunRequest& request, rpc::Launched launched, Notices& notices) {
  const api::Launched& facts = launched.facts;
  notices.note({.action = request.launch.command, .verdict = facts.verdict});
  if (!launched.exec) return run_refused;
  if (const auto checked = withdraw_changed_skills(*launched.exec, launched.facts); !checked) {
    return failure(checked.error());
  }

  Attachment attachment{request.home, std::move(*launched.exec), facts, notices};
  const auto verdict =
      facts.verdict.outcome == Outcome::ask ? attachment.await_verdict() : facts.verdict;
  if (!verdict) return failure(verdict.error());
  if (verdict->outcome != Outcome::allow) return run_refused;

  auto exit = plan_run(request, facts).and_then([&](RunPlan plan) {
    if (plan.provider->begin != nullptr) plan.provider->begin(plan.spec);
    const sandbox::GitGuard git{plan.spec};
    return run_in_sandbox(plan, git, attachment);
  });
  if (!exit) exit = Exit{.ending = Ending::refused, .status = run_refused, .detail = exit.error()};
  const int status = conclude_run(request, *exit, attachment);
  tell(notices.summary(facts.policy.path));
  return status;
}

/// A run that parked a question is not done, whatever its command made of the refusal.
Result<int> carry_out(const RunRequest& request, rpc::Launched launched) {
  Notices notices;
  auto status = run_launched(request, std::move(launched), notices);
  if (!status || !notices.parked()) return status;

  const auto& relaunch = request.launch.relaunch;
  tell(relaunch && relaunch->always
           ? "tipstaff: not done yet. It runs again once a person approves: tipstaff approvals\n"
           : "tipstaff: not done yet. A question is parked: tipstaff approvals\n");
  return run_parked;
}

Result<int> rerun_command() {
  auto rerun = take_up_rerun();
  if (!rerun) return failure(rerun.error());
  if (!rerun->obstacle) return carry_out(rerun->request, std::move(rerun->launched));

  rpc::Exec& exec = rerun->launched.exec.value();
  std::ignore = exec.end({Ending::refused, run_refused, *rerun->obstacle}).and_then([&] {
    return exec.clean();
  });
  return failure("not done: " + *rerun->obstacle);
}

/// Planning a sandbox copies the host's certificates about. Memory that went back to the kernel in
/// between would have to be faulted in again.
void keep_freed_memory() {
  constexpr int kept_bytes = 8 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kept_bytes);
  ::mallopt(M_TRIM_THRESHOLD, kept_bytes);
  ::mallopt(M_ARENA_MAX, 1);
}

Result<int> run_command(const RunOptions& options) {
  // A caller that ignores it would have this process's children reaped unseen.
  std::signal(SIGCHLD, SIG_DFL);
  keep_freed_memory();

  const auto request = check_streams().and_then([&] { return read_run_request(options); });
  if (!request) return failure(request.error());
  auto launched = launch(*request);
  if (!launched) return failure(launched.error());
  if (options.gateway) greet_gateway(launched->facts);
  return carry_out(*request, std::move(*launched));
}

}  // namespace

void add_run(CLI::App& app, std::span<char*> typed) {
  auto options = std::make_shared<RunOptions>();
  CLI::App& run = *app.add_subcommand("run", "Run a command in a sandbox, behind the gate");
  run.add_option("--policy", options->policy, "The policy for this run")->type_name("FILE");
  run.add_option("--agent", options->agent, "The agent to run as (default: one per workspace)")
      ->type_name("NAME");
  run.add_option("--workspace", options->workspace, "The writable folder (default: this one)")
      ->type_name("DIR");
  run.add_option("--sandbox", options->sandbox, "The kind of sandbox")
      ->type_name("bwrap|docker|subprocess");
  run.add_option("--image", options->image, "The image for a Docker sandbox")->type_name("IMAGE");
  run.add_option("--timeout", options->timeout, "Kill the command after this long, such as 10m")
      ->type_name("TIME");
  run.add_option("--publish", options->publish, "Let the host's 127.0.0.1 reach a server inside")
      ->type_name("PORT")
      ->allow_extra_args(false);
  run.add_flag("--unattended", options->unattended,
               "Park questions instead of waiting for answers");
  run.add_flag("--rerun", options->rerun, "With --unattended: run again once a person approves");
  run.add_flag("--gateway", options->gateway)->group("");
  CLI::Option* command = run.add_option("command", "The command and its arguments, after --");
  command->expected(-1)->allow_extra_args()->take_all();
  run.positionals_at_end();
  run.footer(
      "Exits with the command's status (128+n for a signal), 124 on the timeout, 125 when "
      "Tipstaff\n"
      "refuses or fails, and 75 when it has parked a question.");

  const auto body = [options, typed, command, &run] {
    // CLI11 would split an argument such as "[1,2]", so it only tells where the command begins.
    const auto words = typed.last(std::ranges::count(run.parse_order(), command));
    options->command.assign(words.begin(), words.end());
    return run_command(*options);
  };
  on_run(run, body, run_refused);

  // How the daemon starts a launcher. Having no group keeps it out of the help.
  on_run(*app.add_subcommand("rerun")->group(""), rerun_command, run_refused);
}

}  // namespace tipstaff::cli
