#include "tools/cli/demo/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"

namespace tipstaff::cli::demo {
namespace {

std::string content_of(const os::Fd& file) {
  return os::read_file("/proc/self/fd/" + std::to_string(file.get())).value_or("");
}

}  // namespace

Child::Child(std::vector<std::string> arguments)
    : output_{::memfd_create("output", MFD_CLOEXEC)},
      errors_{::memfd_create("errors", MFD_CLOEXEC)} {
  std::string program = os::program_folder() / "tipstaff";
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) {
    words.push_back(argument.data());
  }
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_adddup2(&files, output_.get(), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, errors_.get(), STDERR_FILENO);
  const int error = ::posix_spawn(&pid_, program.c_str(), &files, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error{error, std::generic_category(), "cannot run " + program};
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
  return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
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
