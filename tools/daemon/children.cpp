#include "tools/daemon/children.hpp"

#include <sys/wait.h>

#include <csignal>
#include <vector>

namespace tipstaff::daemon {

Children::Children(io::Loop& loop)
    : signals_{loop.on_signals({SIGCHLD}, [this](int) { reap(); })} {}

Result<pid_t> Children::start(os::Program program, std::function<void(int)> ended) {
  auto pid = os::spawn(std::move(program));
  if (pid) running_.emplace(*pid, std::move(ended));
  return pid;
}

// Only these are waited for, because other parts of the daemon have children of their own.
void Children::reap() {
  std::vector<std::pair<pid_t, int>> ended;
  for (const auto& [pid, tell] : running_) {
    int status = 0;
    if (::waitpid(pid, &status, WNOHANG) == pid) ended.emplace_back(pid, os::shell_status(status));
  }
  for (const auto& [pid, status] : ended) {
    running_.extract(pid).mapped()(status);
  }
}

}  // namespace tipstaff::daemon
