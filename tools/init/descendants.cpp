#include "tools/init/descendants.hpp"

#include <dirent.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <string>
#include <vector>

namespace tipstaff::init {
namespace {

void add_children(pid_t parent, std::vector<pid_t>& family) {
  const std::string tasks = "/proc/" + std::to_string(parent) + "/task/";
  DIR* listing = ::opendir(tasks.c_str());
  if (listing == nullptr) return;

  while (const dirent* task = ::readdir(listing)) {
    if (task->d_name[0] == '.') continue;
    std::ifstream children{tasks + task->d_name + "/children"};
    for (pid_t child = 0; children >> child;) {
      family.push_back(child);
    }
  }
  ::closedir(listing);
}

}  // namespace

void signal_descendants(int number) {
  // Only in a PID namespace of its own are they all that this process can see.
  if (::getpid() == 1) {
    ::kill(-1, number);
    return;
  }

  std::vector<pid_t> family;
  add_children(::getpid(), family);
  for (std::size_t next = 0; next < family.size(); ++next) {
    add_children(family[next], family);
    ::kill(family[next], number);
  }
}

void kill_descendants() {
  // Without a namespace, a process can be born between the search and the signal.
  const bool all_at_once = ::getpid() == 1;
  signal_descendants(SIGKILL);
  while (::waitpid(-1, nullptr, __WALL) > 0) {
    if (!all_at_once) signal_descendants(SIGKILL);
  }
}

}  // namespace tipstaff::init
