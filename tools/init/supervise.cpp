#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "adapters/sandbox/channel.hpp"
#include "tools/init/command.hpp"
#include "tools/init/descendants.hpp"
#include "tools/init/stages.hpp"

namespace tipstaff::init {
namespace {

using sandbox::channel_descriptor;
using sandbox::Say;

/// Between SIGTERM and SIGKILL at the deadline: enough for git to remove its lock files.
constexpr std::chrono::milliseconds grace{300};

constexpr int limit_patrol_ms = 100;

/// The command runs as the same user. It must not reach into this process, which holds the channel.
void lock_down() {
  auto rules = std::to_array<sock_filter>({
#include "tools/seccomp_filter.inc"
  });
  const sock_fprog filter{.len = rules.size(), .filter = rules.data()};
  if (::prctl(PR_SET_DUMPABLE, 0) != 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    die("loading the seccomp filter");
  }
}

template <class Address>
os::Fd connect_inside(int family, const Address& address) {
  os::Fd socket{::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  // On loopback only a full queue makes it wait, and the deadline must not wait with it.
  const timeval patience{.tv_sec = 1};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    return {};
  }
  return socket;
}

/// A server that listens on "localhost" may have taken either address.
void answer_dial(const sandbox::Message& order) {
  const std::uint16_t port = htons(static_cast<std::uint16_t>(order.value));
  os::Fd connection = connect_inside(
      AF_INET,
      sockaddr_in{.sin_family = AF_INET, .sin_port = port, .sin_addr = {htonl(INADDR_LOOPBACK)}});
  if (!connection) {
    connection = connect_inside(
        AF_INET6,
        sockaddr_in6{.sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = in6addr_loopback});
  }
  if (connection && !order.descriptors.empty()) {
    send_message(order.descriptors.front().get(), Say::dial, 0, std::array{connection.get()});
  }
}

class Supervisor {
 public:
  Supervisor(const os::Fd& mount_namespace, LimitWatch limits, const char* if_missing)
      : limits_{std::move(limits)}, if_missing_{if_missing} {
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    signals_.reset(::signalfd(-1, &all, SFD_CLOEXEC));
    timer_.reset(::timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC));

    const os::Fd self{static_cast<int>(::syscall(SYS_pidfd_open, ::getpid(), 0))};
    if (!signals_ || !timer_ || !self || !mount_namespace)
      die("starting the sandbox's first process");
    send_message(channel_descriptor, Say::ready, 0, std::array{self.get(), mount_namespace.get()});
  }

  [[noreturn]] void run() {
    for (;;) {
      std::array<pollfd, 3> watched{{{.fd = channel_descriptor, .events = POLLIN},
                                     {.fd = signals_.get(), .events = POLLIN},
                                     {.fd = timer_.get(), .events = POLLIN}}};
      const int patience = limits_ && command_ != 0 ? limit_patrol_ms : -1;
      if (::poll(watched.data(), watched.size(), patience) < 0 && errno != EINTR) die("poll");
      if (watched[0].revents != 0) obey();
      if (watched[1].revents != 0) reap();
      if (watched[2].revents != 0) expire();
      if (command_ != 0) enforce_limits();
    }
  }

 private:
  void obey() {
    auto order = sandbox::receive_message(channel_descriptor);
    if (!order) {
      kill_descendants();
      ::_exit(1);
    }

    const int number = static_cast<int>(order->value);
    if (order->say == Say::dial) answer_dial(*order);
    if (order->say == Say::open_terminal) open_terminal();
    if (order->say == Say::signal_command && command_ != 0) ::kill(command_, number);
    if (order->say == Say::signal_job && command_ != 0) ::kill(-command_, number);
    if (order->say == Say::resume) signal_descendants(SIGCONT);
    if (order->say == Say::keep) keep_ = number != 0;
    if (order->say == Say::watch_limits && order->descriptors.size() == 2) {
      limits_ = LimitWatch{std::move(order->descriptors[0]), std::move(order->descriptors[1])};
    }
    if (order->say == Say::start && command_ == 0) {
      command_ = start_command(*order, terminal_, if_missing_);
      set_timer(std::chrono::milliseconds{order->value});
    }
  }

  /// This process leads the session, so the command's group is not orphaned and can be suspended.
  void open_terminal() {
    const os::Fd master{::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)};
    if (!master || ::unlockpt(master.get()) != 0) die("making a terminal");
    terminal_.reset(::ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
    ::setsid();
    if (::ioctl(terminal_.get(), TIOCSCTTY, 0) != 0) die("taking the terminal");
    send_message(channel_descriptor, Say::terminal, 0, std::array{master.get(), terminal_.get()});
  }

  void reap() {
    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) < 0) die("reading a signal");

    int status = 0;
    pid_t child = 0;
    while ((child = ::waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0) {
      if (child != command_ || expired_) continue;
      if (!WIFSTOPPED(status)) {
        if (!enforce_limits()) finish(Say::exited, status);
        return;
      }
      // A suspended launcher watches nothing, so nothing may run.
      signal_descendants(SIGSTOP);
      send_message(channel_descriptor, Say::stopped);
    }
    if (child < 0 && expired_) finish(Say::timed_out, 0);
  }

  /// The deadline is kept here too, because the launcher may be suspended.
  void expire() {
    if (command_ == 0) return;
    if (expired_) return finish(Say::timed_out, 0);
    expired_ = true;
    signal_descendants(SIGTERM);
    signal_descendants(SIGCONT);
    set_timer(grace);
  }

  void set_timer(std::chrono::milliseconds delay) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(delay);
    const itimerspec once{
        .it_value = {.tv_sec = seconds.count(),
                     .tv_nsec = std::chrono::nanoseconds{delay - seconds}.count()}};
    if (::timerfd_settime(timer_.get(), 0, &once, nullptr) != 0) die("setting the deadline");
  }

  /// Whether it ended the command.
  bool enforce_limits() {
    const auto exhausted = limits_.check();
    if (exhausted) finish(Say::over_limit, static_cast<int>(*exhausted));
    return exhausted.has_value();
  }

  void finish(Say ending, int status) {
    kill_descendants();
    send_message(channel_descriptor, ending, status);
    if (!keep_) ::_exit(0);

    command_ = 0;
    expired_ = false;
    set_timer({});
    limits_.check();
  }

  LimitWatch limits_;
  const char* if_missing_;
  os::Fd signals_;
  os::Fd timer_;
  os::Fd terminal_;
  pid_t command_ = 0;
  bool expired_ = false;
  bool keep_ = false;
};

}  // namespace

void supervise(LimitWatch limits, const char* if_missing) {
  const os::Fd mount_namespace{::open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)};
  if (::getpid() == 1) lock_down();
  Supervisor{mount_namespace, std::move(limits), if_missing}.run();
}

}  // namespace tipstaff::init
