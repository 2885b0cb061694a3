// A sandbox that is ready for a command, whichever provider made it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapters/os/fd.hpp"
#include "adapters/sandbox/channel.hpp"
#include "adapters/sandbox/spec.hpp"
#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::sandbox {

struct Invocation {
  std::vector<std::string> arguments;
  Environment environment;
  /// The working folder, as the sandbox sees it.
  Path folder;
  /// Input, output and error. They are duplicated, not taken.
  std::array<int, 3> streams{};
  /// Zero for none.
  Duration timeout{};
  /// The sandbox stays for another command, with its files but none of its processes.
  bool keep = false;
};

/// A provider's hold on the walls around `tipstaff-init`. Dropping it takes them down.
class Enclosure {
 public:
  virtual ~Enclosure() = default;

  /// Why `tipstaff-init` went away before it was ready.
  virtual std::string explain_failure() = 0;

  /// See Sandbox::mend.
  virtual Result<void> mend(const os::Fd& mount_namespace) = 0;

  /// Why `tipstaff-init` went away in the middle of a command, if the provider can tell.
  virtual std::optional<Exit> explain_death() { return std::nullopt; }

  /// For a provider that cannot put the gate and the files where an invocation expects them.
  virtual void adapt(Invocation& /*invocation*/) const {}

  /// See Sandbox::relabel.
  virtual Result<void> relabel(std::string_view /*label*/) { return {}; }

  /// Whether killing `tipstaff-init` kills all the rest.
  [[nodiscard]] virtual bool has_process_namespace() const { return true; }
};

/// The two sides of a terminal that exists only inside a sandbox.
struct PrivateTerminal {
  os::Fd master;
  os::Fd slave;
};

/// Every process in it dies when it is dropped, and when the thread that made it ends.
class Sandbox {
 public:
  /// Waits until `tipstaff-init`, at the other end of `channel`, is ready.
  static Result<Sandbox> await(os::Fd channel, std::unique_ptr<Enclosure> enclosure, Path home);

  Sandbox(Sandbox&&) = default;
  ~Sandbox() { destroy(); }

  /// Sockets that listen inside the sandbox, for the gate to serve.
  [[nodiscard]] std::vector<int> listeners() const;

  /// Before `start`: makes the terminal that will control the command.
  Result<PrivateTerminal> open_terminal();

  /// Before `start`: a command that runs into a limit of this control group is killed, and ends as
  /// `over_limit` says. These are the group's memory.events and pids.events.
  void watch_limits(const os::Fd& memory_events, const os::Fd& pids_events);

  /// Starts a command: the only one, unless the last was kept. A program that cannot be run exits
  /// with 126 or 127, as in a shell.
  Result<void> start(Invocation invocation);

  /// A connection to a server inside. Empty when there is none. Any thread may call it.
  [[nodiscard]] os::Fd dial(std::uint16_t port) const;

  /// Freezes again what was replaced from outside, as editors and git do when they save: Linux
  /// drops a mount with the file that it was on. Cheap, and to be called often.
  Result<void> mend() { return enclosure_->mend(mount_namespace_); }

  /// Replaces `Spec::label`, when a kept sandbox goes on to another exec.
  Result<void> relabel(std::string_view label) { return enclosure_->relabel(label); }

  void signal_command(int number);

  /// Signals the command's whole process group, as a terminal would.
  void signal_job(int number);

  /// Lets every process go on after the command was suspended.
  void resume();

  /// Readable when `next_change` would not wait.
  [[nodiscard]] int descriptor() const { return channel_.get(); }

  /// How the command ended, once nothing of it is left. Empty when it was only suspended,
  /// which stops every process in the sandbox.
  std::optional<Exit> next_change();

  /// Kills every process in the sandbox, and returns when they are gone.
  void destroy();

 private:
  Sandbox() = default;

  std::unique_ptr<Enclosure> enclosure_;
  os::Fd channel_;
  os::Fd init_;
  os::Fd mount_namespace_;
  std::vector<os::Fd> listeners_;
  Path home_;
};

/// How a command ends when its time is up.
Exit timed_out();

/// How it ends when it runs into a limit.
Exit over_limit(Resource resource);

}  // namespace tipstaff::sandbox
