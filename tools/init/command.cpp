#include "tools/init/command.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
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

[[noreturn]] void become_command(const sandbox::Message& start) {
  for (int stream = 0; stream < 3; ++stream) {
    ::dup2(start.descriptors.at(stream).get(), stream);
  }
  std::vector<char*> strings = map_strings(start.descriptors.at(3));
  ::closefrom(3);

  const std::size_t count = std::stoul(strings.at(1));
  strings.insert(strings.begin() + static_cast<std::ptrdiff_t>(2 + count), nullptr);
  strings.push_back(nullptr);
  char** const arguments = &strings[2];
  environ = &strings[3 + count];
  if (::chdir(strings[0]) != 0) die(std::string{"tipstaff: entering "} + strings[0], own_failure);

  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvp(arguments[0], arguments);

  if (errno != ENOENT) die(std::string{"tipstaff: "} + arguments[0], not_runnable);
  std::fprintf(stderr,
               "tipstaff: %s: command not found in the sandbox\n"
               "  If it is on the host, add its folder to `read` in the policy's [sandbox].\n",
               arguments[0]);
  ::_exit(not_found);
}

}  // namespace

pid_t start_command(const sandbox::Message& start, const os::Fd& terminal) {
  const pid_t command = ::fork();
  if (command < 0) die("starting the command");

  // Both sides make the group, so that it exists whichever runs first.
  ::setpgid(command, command);
  if (command > 0) return command;

  if (terminal) ::tcsetpgrp(terminal.get(), ::getpid());
  become_command(start);
}

}  // namespace tipstaff::init
