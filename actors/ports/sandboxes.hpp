// The sandboxes that the daemon itself runs. Everything is called, and calls back, on the loop's
// thread, and nothing here waits.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"
#include "kernel/policy/policy.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::actors {

/// A host's folder, as a sandbox sees it.
struct SharedFolder {
  /// Absolute.
  std::string host;
  std::string at;
  bool write = false;
  /// Reading it taints.
  bool is_private = false;

  bool operator==(const SharedFolder&) const = default;
};

/// An admitted command, and all that its sandbox is made from.
struct JobOrder {
  api::Launched facts;
  std::shared_ptr<const policy::Policy> policy;
  /// It has a placement.
  Command command;
  Duration timeout{};
  /// The first is /workspace.
  std::vector<SharedFolder> folders;
  /// The host's folder behind the home. Empty for the sandbox's own.
  std::string home;
};

enum class OutputStream : std::uint8_t { out, err };

/// None is called after `ended`.
struct JobEvents {
  /// One of the order's skills is not on disk as it was approved. It comes before `ready`.
  std::function<void(std::string folder)> skill_changed;
  /// The sandbox is ready for `start`. Its listening sockets are the callee's: those for the gate,
  /// and the one for its door, or -1.
  std::function<void(std::vector<int> listeners, int door)> ready;
  std::function<void(OutputStream, std::string)> output;
  /// Answers a `write`. False when the command has closed its input.
  std::function<void(bool taken)> written;
  std::function<void(std::string)> notice;
  /// No process is left, and all of the output has been given.
  std::function<void(Exit)> ended;
};

/// One command in a sandbox. Dropping it kills the command.
class Job {
 public:
  virtual ~Job() = default;

  virtual void start() = 0;

  /// After `start`, and one at a time.
  virtual void write(std::string data) = 0;
  /// Takes effect once what was written has been taken.
  virtual void close_input() = 0;

  /// Allows one more round of `output`. Without it none comes until the command has ended.
  virtual void want_output() = 0;

  virtual void signal(int number) = 0;

  /// `why` completes "the command was killed: ".
  virtual void kill(std::string why) = 0;
};

/// The files and the idle walls of one sandbox. Both go when it and its jobs have been dropped.
class Premises {
 public:
  virtual ~Premises() = default;

  /// The host's folders behind /workspace, where the policy names none, and /workspace/scratch.
  [[nodiscard]] virtual std::string workspace() const = 0;
  [[nodiscard]] virtual std::string scratch() const = 0;

  /// A failure to make the sandbox comes as an `ended` that says `refused`.
  virtual std::unique_ptr<Job> prepare(JobOrder order, JobEvents events) = 0;
};

class Sandboxes {
 public:
  virtual ~Sandboxes() = default;

  /// It fails for a provider that is unknown, or does not go with the image.
  virtual Result<std::unique_ptr<Premises>> open(const std::string& provider,
                                                 const std::string& image) = 0;

  /// Where a path that a policy gives for a mount is on the host.
  [[nodiscard]] virtual Result<std::string> host_path(const policy::Policy& policy,
                                                      const std::string& written) const = 0;
};

}  // namespace tipstaff::actors
