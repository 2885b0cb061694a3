#include "adapters/os/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>

#include "adapters/os/fd.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::os {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) {
    pointers.push_back(word.data());
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// The program's descriptors in order, copied above the numbers that they will take, so that none
/// overwrites another.
Result<std::vector<Fd>> descriptors_of(const Program& program) {
  const Fd nothing{::open("/dev/null", O_RDWR | O_CLOEXEC)};
  std::vector<int> sources{program.input.value_or(nothing.get()),
                           program.output.value_or(nothing.get()),
                           program.errors.value_or(nothing.get())};
  sources.insert(sources.end(), program.further.begin(), program.further.end());

  std::vector<Fd> copies;
  for (const int source : sources) {
    if (!copies.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, static_cast<int>(sources.size())))) {
      return system_failure("cannot run " + program.arguments.front());
    }
  }
  return copies;
}

void arrange_files(posix_spawn_file_actions_t& files, const std::vector<Fd>& descriptors,
                   const std::string& folder) {
  int target = STDIN_FILENO;
  for (const Fd& source : descriptors) {
    ::posix_spawn_file_actions_adddup2(&files, source.get(), target++);
  }
  ::posix_spawn_file_actions_addclosefrom_np(&files, target);
  if (!folder.empty()) ::posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
}

void arrange_signals(posix_spawnattr_t& attributes) {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

}  // namespace

Result<pid_t> spawn(Program program) {
  const Result<std::vector<Fd>> descriptors = descriptors_of(program);
  if (!descriptors) return failure(descriptors.error());
  const std::vector<char*> arguments = pointers_to(program.arguments);
  const std::vector<char*> variables = pointers_to(program.environment);

  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawnattr_init(&attributes);
  arrange_files(files, *descriptors, program.folder);
  arrange_signals(attributes);

  pid_t pid = 0;
  const int error =
      ::posix_spawnp(&pid, arguments[0], &files, &attributes, arguments.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error == 0) return pid;

  const std::string place = program.folder.empty() ? "" : " in " + program.folder;
  errno = error;
  return system_failure("cannot run " + program.arguments.front() + place);
}

bool is_program(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(path, error) && ::access(path.c_str(), X_OK) == 0;
}

std::optional<std::filesystem::path> find_on_path(const std::string& name) {
  const char* search = std::getenv("PATH");
  std::istringstream folders{search == nullptr ? "" : search};
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path program = std::filesystem::path{folder} / name;
    if (program.is_absolute() && is_program(program)) return program;
  }
  return std::nullopt;
}

std::vector<std::string> own_environment() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  return variables;
}

int shell_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace tipstaff::os
