#include "tools/cli/exec_relay.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/base/limits.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/exec_signals.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/run_notices.hpp"

namespace tipstaff::cli {
namespace {

using ProcessInput = rpc::Process::Input;

int status_of_denial(const Verdict& verdict) {
  return verdict.reason == Reason::parked ? run_parked : run_refused;
}

void pass_input(rpc::Process& process) {
  pollfd readable{.fd = STDIN_FILENO, .events = POLLIN};
  if (process.input() != ProcessInput::open || ::poll(&readable, 1, 0) <= 0) return;

  std::string piece(256 * kibibyte, '\0');
  const ssize_t count = ::read(STDIN_FILENO, piece.data(), piece.size());
  if (count > 0) return process.write({piece.data(), static_cast<std::size_t>(count)});
  if (count == 0 || errno != EAGAIN) std::ignore = process.close_input();
}

/// A command that has not started takes no signal, and is given up.
void pass_signal_on(rpc::Process& process, int number) {
  if (!process.signal(number)) std::ignore = process.cancel();
}

Result<Exit> relay_streams(rpc::Process& process) {
  const EndingSignals signals;
  if (signals.descriptor() < 0) return failure("too many files are open");

  for (;;) {
    pass_input(process);
    std::vector wake_on{signals.descriptor()};
    if (process.input() == ProcessInput::open) wake_on.push_back(STDIN_FILENO);

    const auto output = process.read(wake_on);
    if (!output) return failure(output.error());
    const bool shown = os::write_all(STDOUT_FILENO, "the output", output->out) &&
                       os::write_all(STDERR_FILENO, "the errors", output->err);
    for (const std::string& notice : output->notices) {
      tell(notice);
    }
    if (output->exit) return *output->exit;

    if (!shown) pass_signal_on(process, SIGPIPE);
    if (const auto number = signals.take()) pass_signal_on(process, *number);
  }
}

Answer<rpc::Permitted> obtain_permit(rpc::Session& session, const api::Call& call) {
  auto asked = session.permit(call);
  if (!asked || asked->ruling.verdict.outcome != Outcome::ask) return asked;
  tell(asked->ruling.explanation);

  const ApprovalId approval = asked->ruling.verdict.approval.value_or(ApprovalId{});
  auto progress = session.wait(approval);
  while (progress && progress->status == ApprovalStatus::pending) {
    progress = session.wait(approval);
  }
  if (!progress) return refused(progress.error());

  const ApprovalStatus status = progress->status;
  if (status == ApprovalStatus::approved || status == ApprovalStatus::granted) {
    return session.permit(call, approval);
  }
  return refused(RefusalCode::forbidden,
                 fmt::format("the command was not run: its question is {}", name_of(status)));
}

Exit run_as_child(const std::vector<std::string>& command) {
  const EndingSignals signals;
  const auto child = os::spawn({.arguments = command,
                                .environment = os::own_environment(),
                                .input = STDIN_FILENO,
                                .output = STDOUT_FILENO,
                                .errors = STDERR_FILENO});
  if (!child) return {Ending::refused, run_refused, child.error()};

  const os::Fd ended{static_cast<int>(::syscall(SYS_pidfd_open, *child, 0))};
  std::array watched{pollfd{.fd = ended.get(), .events = POLLIN},
                     pollfd{.fd = signals.descriptor(), .events = POLLIN}};
  while (ended && watched[0].revents == 0) {
    ::poll(watched.data(), watched.size(), -1);
    if (const auto number = signals.take()) ::kill(-*child, *number);
  }

  int status = 0;
  ::waitpid(*child, &status, 0);
  return {WIFEXITED(status) ? Ending::exited : Ending::signalled, os::shell_status(status)};
}

int status_after_telling(const Exit& exit) {
  if (exit.ending == Ending::timed_out) tell("tipstaff: timed out\n");
  if (exit.detail.starts_with("tipstaff: ")) {
    tell(exit.detail);
  } else if (!exit.detail.empty()) {
    tell(fmt::format("tipstaff: {}\n", exit.detail));
  }
  return exit.status;
}

}  // namespace

Result<int> exec_in_sandbox(rpc::Sandbox& sandbox, const api::ExecRequest& request) {
  auto begun = sandbox.exec(request);
  if (!begun) return failure(begun.error());
  if (begun->process) return relay_streams(*begun->process).map(status_after_telling);

  tell(begun->facts.explanation);
  return status_of_denial(begun->facts.verdict);
}

Result<int> exec_here(rpc::Session& session, const std::vector<std::string>& command) {
  std::error_code removed;
  const std::string folder = std::filesystem::current_path(removed);
  const api::Call call{.tool = "exec",
                       .arguments = json_with(
                           {{"command", json_strings(command)}, {"folder", json_string(folder)}})};

  auto permitted = obtain_permit(session, call);
  if (!permitted) return failure(permitted.error());
  if (!permitted->permit) {
    tell(permitted->ruling.explanation);
    return status_of_denial(permitted->ruling.verdict);
  }

  const Exit exit = run_as_child(command);
  if (const auto reported = permitted->permit->report(exit, 0); !reported) {
    tell(fmt::format("tipstaff: the command's end is not in the log: {}\n",
                     reported.error().message));
  }
  return status_after_telling(exit);
}

}  // namespace tipstaff::cli
