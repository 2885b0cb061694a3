#include "adapters/sandbox/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) {
    pointers.push_back(string.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Result<os::Fd> memory_file(std::string_view content) {
  os::Fd file{::memfd_create("tipstaff", MFD_CLOEXEC)};
  if (!file) return os::system_failure("making a file in memory");
  return os::write_all(file.get(), "a file in memory", content).map([&] {
    ::lseek(file.get(), 0, SEEK_SET);
    return std::move(file);
  });
}

std::string memory_content(const os::Fd& file) {
  ::lseek(file.get(), 0, SEEK_SET);
  return os::read_all(file.get(), "a file in memory", std::string::npos).value_or("");
}

Result<Path> find_system_program(std::string_view name) {
  for (const char* folder : {"/usr/bin", "/usr/local/bin", "/bin", "/run/current-system/sw/bin"}) {
    Path program = Path{folder} / name;
    if (::access(program.c_str(), X_OK) == 0) return program;
  }
  return failure(fmt::format("{} is not in /usr/bin or /usr/local/bin", name));
}

Result<pid_t> spawn(std::vector<std::string> arguments, const std::vector<int>& descriptors,
                    std::vector<std::string> environment) {
  // Each is first copied above the numbers that they will take, so that none overwrites another.
  const int count = static_cast<int>(descriptors.size());
  std::vector<os::Fd> copies;
  for (const int descriptor : descriptors) {
    if (!copies.emplace_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, count))) {
      return os::system_failure("starting " + arguments.front());
    }
  }

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < count; ++number) {
    ::posix_spawn_file_actions_adddup2(&actions, copies[number].get(), number);
  }
  ::posix_spawn_file_actions_addclosefrom_np(&actions, count);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error =
      ::posix_spawn(&child, arguments.front().c_str(), &actions, &attributes,
                    null_terminated(arguments).data(), null_terminated(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);

  if (error == 0) return child;
  errno = error;
  return os::system_failure("starting " + arguments.front());
}

std::optional<std::string> output_of(std::vector<std::string> arguments,
                                     std::vector<std::string> environment) {
  constexpr int patience_ms = 10'000;

  const os::Fd nothing{::open("/dev/null", O_RDWR | O_CLOEXEC)};
  const auto output = memory_file("");
  if (!output) return std::nullopt;
  const auto child = spawn(std::move(arguments), {nothing.get(), output->get(), nothing.get()},
                           std::move(environment));
  if (!child) return std::nullopt;

  const os::Fd process{static_cast<int>(::syscall(SYS_pidfd_open, *child, 0))};
  pollfd ended{.fd = process.get(), .events = POLLIN};
  if (::poll(&ended, 1, patience_ms) <= 0) ::kill(*child, SIGKILL);
  if (wait_for(*child) != 0) return std::nullopt;
  return memory_content(*output);
}

int wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) < 0 || !WIFEXITED(status)) return -1;
  return WEXITSTATUS(status);
}

}  // namespace tipstaff::sandbox
