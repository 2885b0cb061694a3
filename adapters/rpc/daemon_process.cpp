#include "adapters/rpc/daemon_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"
#include "adapters/rpc/socket.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::rpc {
namespace {

/// How long a daemon may hold the lock without listening, as it does while it recovers or stops.
constexpr std::chrono::seconds lock_patience{60};

/// The daemon outlives the command that started it, so it must not keep that command's token.
std::vector<char*> daemon_environment() {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view{*variable}.starts_with("TIPSTAFF_TOKEN=")) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

/// Runs between fork and exec, so it makes system calls and nothing else.
[[noreturn]] void become_daemon(char* const* arguments, char* const* variables, int report) {
  if (::setsid() < 0 || ::fork() != 0) ::_exit(0);

  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (int number = 1; number < NSIG; ++number) {
    ::signal(number, SIG_DFL);
  }

  // A copy, because the caller may have had its standard descriptors closed.
  ::dup2(::fcntl(report, F_DUPFD, STDERR_FILENO + 1), STDERR_FILENO);
  const int nothing = ::open("/dev/null", O_RDWR);
  ::dup2(nothing, STDIN_FILENO);
  ::dup2(nothing, STDOUT_FILENO);
  ::closefrom(STDERR_FILENO + 1);

  if (::chdir("/") == 0) ::execve(arguments[0], arguments, variables);
  ::_exit(1);
}

/// A program that only links the client library has no daemon beside it.
Result<std::string> daemon_program() {
  const std::filesystem::path folder = os::program_folder();
  if (os::is_program(folder / "tipstaffd")) return (folder / "tipstaffd").string();
  if (const auto found = os::find_on_path("tipstaffd")) return found->string();
  return failure(
      fmt::format("no daemon is running, and no tipstaffd is in {} or on $PATH", folder.string()));
}

/// Returns what the daemon said before it was ready or had given up.
Result<std::string> spawn_daemon(const os::Home& home) {
  auto program = daemon_program();
  if (!program) return program;

  std::string detached = "--detached";
  std::string home_option = "--home=" + home.root.string();
  const std::array<char*, 4> arguments{program->data(), detached.data(), home_option.data()};
  const std::vector<char*> variables = daemon_environment();

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return os::system_failure("cannot start the daemon");
  const os::Fd report{ends[0]};
  os::Fd daemons_end{ends[1]};

  const pid_t child = ::fork();
  if (child < 0) return os::system_failure("cannot start the daemon");
  if (child == 0) become_daemon(arguments.data(), variables.data(), daemons_end.get());

  daemons_end.reset();
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return os::read_all(report.get(), "the daemon's report", mebibyte);
}

/// Connects, waiting out a daemon that is starting or stopping. Empty when there is no daemon.
Result<os::Fd> await_daemon(const os::Home& home) {
  const auto give_up = std::chrono::steady_clock::now() + lock_patience;
  while (true) {
    auto socket = connect_unix(home.socket());
    if (!socket || *socket) return socket;

    const auto pid = daemon_pid(home);
    if (!pid) return socket;
    if (std::chrono::steady_clock::now() > give_up) {
      return failure(fmt::format("the daemon (pid {}) does not listen on {}: see {}", *pid,
                                 home.socket().string(), home.output().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
  }
}

tl::unexpected<std::string> failed_start(const os::Home& home, std::string_view said) {
  constexpr std::string_view prefix = "tipstaffd: ";
  if (said.starts_with(prefix)) said.remove_prefix(prefix.size());
  if (said.ends_with('\n')) said.remove_suffix(1);
  if (said.empty()) return failure("the daemon did not start: see " + home.output().string());
  return failure(fmt::format("the daemon did not start: {}", said));
}

}  // namespace

Result<os::Fd> lock_home(const os::Home& home) {
  os::Fd file{::open(home.lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
  if (!file) return os::system_failure("cannot open " + home.lock().string());

  // A record lock, because it tells who holds it and no child inherits it.
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (::fcntl(file.get(), F_SETLK, &whole) == 0) return file;
  if (errno != EACCES && errno != EAGAIN) {
    return os::system_failure("cannot lock " + home.lock().string());
  }
  return failure(fmt::format("a daemon (pid {}) already runs in {}", daemon_pid(home).value_or(0),
                             home.root.string()));
}

std::optional<pid_t> daemon_pid(const os::Home& home) {
  const os::Fd file{::open(home.lock().c_str(), O_RDONLY | O_CLOEXEC)};
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (!file || ::fcntl(file.get(), F_GETLK, &whole) != 0 || whole.l_type == F_UNLCK) return {};
  return whole.l_pid;
}

Result<os::Fd> reach_daemon(const os::Home& home, bool start) {
  if (auto socket = await_daemon(home); !socket || *socket || !start) return socket;

  if (auto made = os::make_private_folder(home.root); !made) return failure(made.error());
  const os::Fd turn{::open(home.root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  while (!turn || ::flock(turn.get(), LOCK_EX) != 0) {
    if (errno != EINTR) return os::system_failure("cannot lock " + home.root.string());
  }
  if (auto socket = await_daemon(home); !socket || *socket) return socket;

  const auto said = spawn_daemon(home);
  if (!said) return failure(said.error());
  if (auto socket = await_daemon(home); !socket || *socket) return socket;
  return failed_start(home, *said);
}

}  // namespace tipstaff::rpc
