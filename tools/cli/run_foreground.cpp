#include "tools/cli/run_foreground.hpp"

#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include "tools/cli/run_notices.hpp"

namespace tipstaff::cli {
namespace {

/// The sandbox keeps its own deadline. This is how long the launcher waits for it to do so.
constexpr std::chrono::seconds deadline_leeway{2};

constexpr std::chrono::milliseconds patrol_interval{50};

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int number : numbers) {
    ::sigaddset(&set, number);
  }
  return set;
}

Exit killed(const std::string& why) {
  return {.ending = Ending::signalled,
          .status = 128 + SIGKILL,
          .detail = "the command was killed: " + why};
}

}  // namespace

Foreground::Foreground(sandbox::Sandbox& sandbox, const sandbox::GitGuard& git)
    : sandbox_{sandbox},
      git_{git},
      overdue_{::timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC)},
      cancelled_{::eventfd(0, EFD_CLOEXEC)},
      ended_{::eventfd(0, EFD_CLOEXEC)} {
  const sigset_t passed =
      signal_set({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH});
  ::pthread_sigmask(SIG_BLOCK, &passed, &former_mask_);
  signals_.reset(::signalfd(-1, &passed, SFD_CLOEXEC | SFD_NONBLOCK));
}

Foreground::~Foreground() {
  if (exit_.valid()) {
    ::eventfd_write(cancelled_.get(), 1);
    exit_.wait();
  }
  // A signal that came too late for the command must not keep its end from being recorded.
  for (signalfd_siginfo late{}; ::read(signals_.get(), &late, sizeof late) > 0;) {
  }
  ::pthread_sigmask(SIG_SETMASK, &former_mask_, nullptr);
}

Result<void> Foreground::start(sandbox::Invocation invocation) {
  if (!signals_ || !overdue_ || !cancelled_ || !ended_) return failure("too many files are open");

  invocation.streams = {input_.descriptor(), STDOUT_FILENO, STDERR_FILENO};
  if (TerminalRelay::needed()) {
    auto inner = sandbox_.open_terminal();
    if (!inner) return failure(inner.error());
    terminal_.emplace(std::move(*inner)).stand_in(invocation.streams);
  }

  if (invocation.timeout > Duration::zero()) {
    const auto limit = std::chrono::ceil<std::chrono::seconds>(invocation.timeout);
    const itimerspec once{.it_value = {.tv_sec = (limit + deadline_leeway).count()}};
    ::timerfd_settime(overdue_.get(), 0, &once, nullptr);
  }

  return sandbox_.start(std::move(invocation)).map([this] {
    exit_ = std::async(std::launch::async, [this] {
      Exit exit = attend();
      sandbox_.destroy();
      terminal_.reset();
      sweep();
      ::eventfd_write(ended_.get(), 1);
      return exit;
    });
  });
}

bool Foreground::ended() const {
  pollfd readable{.fd = ended_.get(), .events = POLLIN};
  return ::poll(&readable, 1, 0) > 0;
}

Exit Foreground::finish() {
  ::eventfd_write(cancelled_.get(), 1);
  return exit_.get();
}

Exit Foreground::attend() {
  const auto readable = [](int descriptor) { return pollfd{.fd = descriptor, .events = POLLIN}; };
  for (;;) {
    const auto sides = terminal_ ? terminal_->interests() : std::array{readable(-1), readable(-1)};
    std::array watched{readable(sandbox_.descriptor()),
                       readable(signals_.get()),
                       readable(overdue_.get()),
                       readable(cancelled_.get()),
                       input_.interest(),
                       sides[0],
                       sides[1]};
    ::poll(watched.data(), watched.size(), patrol_interval.count());
    const auto& [change, signal, overdue, cancelled, input, user, inner] = watched;

    if (signal.revents != 0) pass_signal();
    if (input.revents != 0) input_.feed();
    if (terminal_) terminal_->relay(user, inner);

    if (change.revents != 0) {
      if (auto exit = sandbox_.next_change()) return *exit;
      if (const auto safe = suspend(); !safe) return killed(safe.error());
    }
    if (overdue.revents != 0) return sandbox::timed_out();
    if (const auto safe = patrol_if_due(); !safe) return killed(safe.error());
    if (cancelled.revents != 0) return killed("it was cancelled");
  }
}

Result<void> Foreground::patrol_if_due() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_patrol_) return {};
  next_patrol_ = now + patrol_interval;

  if (terminal_ && terminal_->awaits_foreground()) terminal_->claim();
  return git_.patrol().and_then([this] { return sandbox_.mend(); });
}

void Foreground::pass_signal() {
  signalfd_siginfo signal{};
  if (::read(signals_.get(), &signal, sizeof signal) <= 0) return;

  const int number = static_cast<int>(signal.ssi_signo);
  if (number == SIGWINCH || number == SIGCONT) {
    if (terminal_) terminal_->claim();
  } else if (number == SIGTERM || number == SIGUSR1 || number == SIGUSR2) {
    sandbox_.signal_command(number);
  } else {
    suspend_asked_ = number == SIGTSTP;
    sandbox_.signal_job(number);
  }
}

/// Stops as the command did, so that the user's shell gets the terminal back, until it says `fg`.
/// A command cannot bring that about by itself, and call off the patrol.
Result<void> Foreground::suspend() {
  const bool typed = terminal_ && terminal_->suspend_typed();
  if (std::exchange(suspend_asked_, false) || typed) {
    if (auto safe = git_.patrol(); !safe) return safe;
    if (terminal_) terminal_->release();
    sweep();

    // Ctrl-Z also stops the rest of this process's job, such as a calling script.
    ::kill(typed ? 0 : ::getpid(), SIGTSTP);
    const sigset_t stop = signal_set({SIGTSTP});
    ::pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
    ::pthread_sigmask(SIG_BLOCK, &stop, nullptr);
    if (terminal_) terminal_->claim();
  }
  return sandbox_.mend().map([this] { sandbox_.resume(); });
}

void Foreground::sweep() const {
  for (const std::string& deed : git_.sweep()) {
    tell("tipstaff: " + deed + "\n");
  }
}

}  // namespace tipstaff::cli
