#include "adapters/sandbox/sandbox.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "adapters/sandbox/process.hpp"

namespace tipstaff::sandbox {
namespace {

constexpr int signal_status_base = 128;

std::string describe_invocation(const Invocation& invocation) {
  std::string text = invocation.folder.string() + '\0';
  text += std::to_string(invocation.arguments.size()) + '\0';
  for (const std::string& argument : invocation.arguments) {
    text.append(argument).push_back('\0');
  }
  for (const auto& [name, value] : invocation.environment) {
    text.append(name).append("=").append(value).push_back('\0');
  }
  return text;
}

Exit exit_from_status(int status) {
  if (WIFEXITED(status)) return {.ending = Ending::exited, .status = WEXITSTATUS(status)};
  return {.ending = Ending::signalled, .status = signal_status_base + WTERMSIG(status)};
}

}  // namespace

Exit timed_out() {
  return {.ending = Ending::timed_out, .status = 124};
}

Exit over_limit(Resource resource) {
  const bool memory = resource == Resource::memory;
  return {.ending = memory ? Ending::out_of_memory : Ending::too_many_processes,
          .status = signal_status_base + SIGKILL,
          .detail = memory ? "the command ran out of memory, and was killed. The limit is `memory` "
                             "in the policy's [sandbox]"
                           : "the command started too many processes, and was killed. The limit is "
                             "`pids` in the policy's [sandbox]"};
}

Result<Sandbox> Sandbox::await(os::Fd channel, std::unique_ptr<Enclosure> enclosure, Path home) {
  Sandbox sandbox;
  sandbox.enclosure_ = std::move(enclosure);
  sandbox.channel_ = std::move(channel);
  sandbox.home_ = std::move(home);

  while (auto message = receive_message(sandbox.channel_.get())) {
    const std::size_t expected = message->say == Say::ready ? 2 : 1;
    if (message->descriptors.size() != expected)
      return failure("too many files are open to make a sandbox");
    if (message->say == Say::ready) {
      sandbox.init_ = std::move(message->descriptors.front());
      sandbox.mount_namespace_ = std::move(message->descriptors.back());
      return sandbox;
    }
    sandbox.listeners_.push_back(std::move(message->descriptors.front()));
  }
  return failure(sandbox.enclosure_->explain_failure());
}

std::vector<int> Sandbox::listeners() const {
  std::vector<int> descriptors;
  descriptors.reserve(listeners_.size());
  for (const os::Fd& listener : listeners_) {
    descriptors.push_back(listener.get());
  }
  return descriptors;
}

Result<PrivateTerminal> Sandbox::open_terminal() {
  send_message(channel_.get(), Say::open_terminal);
  auto reply = receive_message(channel_.get());
  if (!reply || reply->descriptors.size() != 2) return failure(enclosure_->explain_failure());
  return PrivateTerminal{.master = std::move(reply->descriptors[0]),
                         .slave = std::move(reply->descriptors[1])};
}

void Sandbox::watch_limits(const os::Fd& memory_events, const os::Fd& pids_events) {
  send_message(channel_.get(), Say::watch_limits, 0,
               std::array{memory_events.get(), pids_events.get()});
}

Result<void> Sandbox::start(Invocation invocation) {
  const auto has_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
  if (invocation.arguments.empty() || std::ranges::any_of(invocation.arguments, has_nul)) {
    return failure("a command needs a program, and arguments without NUL bytes");
  }
  enclosure_->adapt(invocation);
  invocation.environment["HOME"] = home_;
  invocation.environment["PWD"] = invocation.folder;

  const auto description = memory_file(describe_invocation(invocation));
  if (!description) return failure(description.error());
  const auto [input, output, error] = invocation.streams;
  const std::array descriptors{input, output, error, description->get()};
  send_message(channel_.get(), Say::keep, invocation.keep ? 1 : 0);
  if (!send_message(channel_.get(), Say::start, invocation.timeout.count(), descriptors)) {
    return failure(enclosure_->explain_failure());
  }
  return {};
}

os::Fd Sandbox::dial(std::uint16_t port) const {
  auto [ours, theirs] = make_channel();
  if (!ours || !send_message(channel_.get(), Say::dial, port, std::array{theirs.get()})) return {};
  theirs.reset();

  auto answer = receive_message(ours.get());
  if (!answer || answer->descriptors.empty()) return {};
  return std::move(answer->descriptors.front());
}

void Sandbox::signal_command(int number) {
  send_message(channel_.get(), Say::signal_command, number);
}

void Sandbox::signal_job(int number) {
  send_message(channel_.get(), Say::signal_job, number);
}

void Sandbox::resume() {
  send_message(channel_.get(), Say::resume);
}

std::optional<Exit> Sandbox::next_change() {
  const auto message = receive_message(channel_.get());
  if (message && message->say == Say::stopped) return std::nullopt;
  if (message && message->say == Say::timed_out) return timed_out();
  if (message && message->say == Say::over_limit) {
    return over_limit(static_cast<Resource>(message->value));
  }
  if (message) return exit_from_status(static_cast<int>(message->value));

  destroy();
  if (auto explained = enclosure_->explain_death()) return explained;
  return Exit{.ending = Ending::signalled,
              .status = signal_status_base + SIGKILL,
              .detail = "the sandbox was killed"};
}

void Sandbox::destroy() {
  if (!init_) return;
  // Hanging up has it kill the rest and exit, even where it is another user's and takes no signal.
  ::shutdown(channel_.get(), SHUT_WR);
  pollfd gone{.fd = init_.get(), .events = POLLIN};
  constexpr int patience_ms = 2000;
  if (!enclosure_->has_process_namespace()) TEMP_FAILURE_RETRY(::poll(&gone, 1, patience_ms));

  // The first process of a PID namespace takes all the others with it, and ends last.
  ::syscall(SYS_pidfd_send_signal, init_.get(), SIGKILL, nullptr, 0);
  TEMP_FAILURE_RETRY(::poll(&gone, 1, -1));
  init_.reset();
}

}  // namespace tipstaff::sandbox
