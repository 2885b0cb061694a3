#include "tools/cli/demo/child.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <stdexcept>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/os/spawn.hpp"

namespace tipstaff::cli::demo {
namespace {

std::string content_of(const os::Fd& file) {
  return os::read_file("/proc/self/fd/" + std::to_string(file.get())).value_or("");
}

}  // namespace

Child::Child(std::vector<std::string> arguments)
    : output_{::memfd_create("output", MFD_CLOEXEC)},
      errors_{::memfd_create("errors", MFD_CLOEXEC)} {
  arguments.insert(arguments.begin(), os::program_folder() / "tipstaff");
  const auto pid = os::spawn({.arguments = std::move(arguments),
                              .environment = os::own_environment(),
                              .output = output_.get(),
                              .errors = errors_.get()});
  if (!pid) throw std::runtime_error{pid.error()};
  pid_ = *pid;
}

Child::~Child() {
  if (running()) ::kill(pid_, SIGTERM);
  wait();
}

bool Child::running() {
  reap(WNOHANG);
  return pid_ != 0;
}

int Child::wait() {
  while (pid_ != 0) {
    reap(0);
  }
  return os::shell_status(status_);
}

std::string Child::output() const {
  return content_of(output_);
}

std::string Child::errors() const {
  return content_of(errors_);
}

void Child::reap(int options) {
  if (pid_ == 0) return;
  const pid_t reaped = ::waitpid(pid_, &status_, options);
  if (reaped == pid_ || (reaped < 0 && errno != EINTR)) pid_ = 0;
}

}  // namespace tipstaff::cli::demo
