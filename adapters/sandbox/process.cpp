#include "adapters/sandbox/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>

#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"

namespace tipstaff::sandbox {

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
  return os::spawn({.arguments = std::move(arguments),
                    .environment = std::move(environment),
                    .input = descriptors.at(0),
                    .output = descriptors.at(1),
                    .errors = descriptors.at(2),
                    .further = {descriptors.begin() + 3, descriptors.end()}});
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
