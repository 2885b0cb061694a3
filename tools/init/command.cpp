#include "tools/init/command.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tools/init/stages.hpp"

namespace tipstaff::init {
namespace {

constexpr int own_failure = 125;
constexpr int not_runnable = 126;
constexpr int not_found = 127;

/// The strings stay mapped until the process becomes the command.
std::vector<char*> map_strings(const os::Fd& file) {
  struct stat status{};
  ::fstat(file.get(), &status);
  void* bytes = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) die("tipstaff: reading the command", own_failure);

  std::vector<char*> strings;
  char* const first = static_cast<char*>(bytes);
  for (char* next = first; next < first + status.st_size; next += std::strlen(next) + 1) {
    strings.push_back(next);
  }
  return strings;
}

/// When memory runs out, the kernel is to kill the command, and not the process that reports it.
void volunteer_for_shortage() {
  // Until then its files in /proc are root's.
  ::prctl(PR_SET_DUMPABLE, 1);
  const os::Fd score{::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)};
  std::ignore = ::write(score.get(), "500", 3);
}

/// An image's variables, such as its PATH, are this process's own. The launcher's come first.
void use_environment(char** given) {
  char** const inherited = std::exchange(environ, given);
  for (char** entry = inherited; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals == nullptr) continue;
    ::setenv(std::string(*entry, equals - *entry).c_str(), equals + 1, 0);
  }
}

[[noreturn]] void become_command(const sandbox::Message& start, const char* if_missing) {
  for (int stream = 0; stream < 3; ++stream) {
    ::dup2(start.descriptors.at(stream).get(), stream);
  }
  std::vector<char*> strings = map_strings(start.descriptors.at(3));
  ::closefrom(3);

  const std::size_t count = std::stoul(strings.at(1));
  strings.insert(strings.begin() + static_cast<std::ptrdiff_t>(2 + count), nullptr);
  strings.push_back(nullptr);
  char** const arguments = &strings[2];
  use_environment(&strings[3 + count]);
  volunteer_for_shortage();
  if (::chdir(strings[0]) != 0) die(std::string{"tipstaff: entering "} + strings[0], own_failure);

  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvp(arguments[0], arguments);

  if (errno != ENOENT) die(std::string{"tipstaff: "} + arguments[0], not_runnable);
  std::fprintf(stderr, "tipstaff: %s: command not found in the sandbox\n  %s\n", arguments[0],
               if_missing);
  ::_exit(not_found);
}

}  // namespace

pid_t start_command(const sandbox::Message& start, const os::Fd& terminal, const char* if_missing) {
  const pid_t command = ::fork();
  if (command < 0) die("starting the command");

  // Both sides make the group, so that it exists whichever runs first.
  ::setpgid(command, command);
  if (command > 0) return command;

  if (terminal) ::tcsetpgrp(terminal.get(), ::getpid());
  become_command(start, if_missing);
}

}  // namespace tipstaff::init
