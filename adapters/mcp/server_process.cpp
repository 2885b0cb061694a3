#include "adapters/mcp/server_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <limits>

#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::mcp {

Result<ServerProcess> ServerProcess::start(std::vector<std::string> command, bool is_launcher) {
  std::array down{-1, -1};
  std::array up{-1, -1};
  std::array ends{-1, -1};
  const bool made =
      ::pipe2(down.data(), O_CLOEXEC) == 0 && ::pipe2(up.data(), O_CLOEXEC) == 0 &&
      (!is_launcher || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);

  const std::array theirs{os::Fd{down[0]}, os::Fd{up[1]}, os::Fd{ends[1]}};
  ServerProcess server;
  server.input.reset(down[1]);
  server.output.reset(up[0]);
  server.line.reset(ends[0]);
  if (!made) return os::system_failure("cannot make pipes for the server");
  ::fcntl(server.input.get(), F_SETFL, O_NONBLOCK);

  const auto pid = os::spawn({.arguments = std::move(command),
                              .environment = os::own_environment(),
                              .input = down[0],
                              .output = up[1],
                              .errors = STDERR_FILENO,
                              .further = is_launcher ? std::vector{ends[1]} : std::vector<int>{}});
  if (!pid) return failure(pid.error());

  server.pid_ = *pid;
  server.process_.reset(static_cast<int>(::syscall(SYS_pidfd_open, *pid, 0)));
  if (!server.process_) return os::system_failure("cannot follow the server");
  return server;
}

ServerProcess::~ServerProcess() {
  if (process_) stop();
}

Result<std::string> ServerProcess::read_token(Duration patience) {
  pollfd spoken{.fd = line.get(), .events = POLLIN};
  const auto longest = std::min<Duration::rep>(patience.count(), std::numeric_limits<int>::max());
  if (::poll(&spoken, 1, static_cast<int>(longest)) == 0) {
    return failure("the daemon has not answered for " + text::format_duration(patience) +
                   ", so the server was not started");
  }

  std::string token;
  for (char letter = 0; ::read(line.get(), &letter, 1) == 1; token += letter) {
    if (letter == '\n') return token;
  }
  return std::string{};
}

int ServerProcess::stop() {
  constexpr int patience_ms = 1500;

  input.reset();
  line.reset();
  for (const int signal : {SIGTERM, SIGKILL}) {
    pollfd ended{.fd = process_.get(), .events = POLLIN};
    if (::poll(&ended, 1, patience_ms) > 0) break;
    ::kill(-pid_, signal);
  }

  int status = 0;
  ::waitpid(pid_, &status, 0);
  process_.reset();
  return os::shell_status(status);
}

}  // namespace tipstaff::mcp
