// Makes a sandboxed command behave as if it were this process: its streams, signals and job
// control.
#pragma once

#include <csignal>
#include <future>
#include <optional>

#include "adapters/sandbox/git_guard.hpp"
#include "adapters/sandbox/sandbox.hpp"
#include "tools/cli/run_streams.hpp"
#include "tools/cli/run_terminal.hpp"

namespace tipstaff::cli {

/// It works on a thread of its own, so that the terminal and the deadline never wait for the
/// daemon.
class Foreground {
 public:
  /// Both must outlive it. The guard patrols while the command runs, and sweeps whenever the user
  /// is about to get the terminal back.
  Foreground(sandbox::Sandbox& sandbox, const sandbox::GitGuard& git);
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;
  ~Foreground();

  /// Starts the command on this process's standard streams.
  Result<void> start(sandbox::Invocation invocation);

  /// Readable once the command and all that it started are gone.
  [[nodiscard]] int ended_descriptor() const { return ended_.get(); }
  [[nodiscard]] bool ended() const;

  /// Kills whatever still runs, and tells how the command ended. Call it once, after `start`.
  Exit finish();

 private:
  Exit attend();
  Result<void> patrol_if_due();
  void pass_signal();
  Result<void> suspend();
  void sweep() const;

  sandbox::Sandbox& sandbox_;
  const sandbox::GitGuard& git_;
  std::chrono::steady_clock::time_point next_patrol_;
  FileInput input_;
  std::optional<TerminalRelay> terminal_;
  sigset_t former_mask_{};
  os::Fd signals_;
  os::Fd overdue_;
  os::Fd cancelled_;
  os::Fd ended_;
  bool suspend_asked_ = false;
  std::future<Exit> exit_;
};

}  // namespace tipstaff::cli
