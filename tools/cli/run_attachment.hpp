// A launcher's hold on its exec, which outlasts the daemon.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/rpc/client.hpp"
#include "tools/cli/run_foreground.hpp"
#include "tools/cli/run_notices.hpp"

namespace tipstaff::cli {

class Attachment {
 public:
  Attachment(os::Home home, rpc::Exec exec, const api::Launched& facts, Notices& notices);

  /// The final verdict on a command that was put to a person.
  Result<Verdict> await_verdict();

  /// Hands the listeners to the gate, and records the start. They must stay open until `follow`
  /// returns.
  Result<void> begin(std::vector<int> listeners, const sandbox::Spec& spec);

  /// Passes on the session's news until the command has ended, restarting the daemon whenever it
  /// dies. A failure means that the command must not run on.
  Result<void> follow(const Foreground& command);

  /// Records how the command ended, and that nothing of its sandbox is left.
  Result<void> conclude(const Exit& exit);

 private:
  /// Whether there was any news.
  Answer<bool> listen(std::span<const int> wake_on, std::optional<Duration> patience);
  void catch_up();
  Answer<void> attach_again();
  Answer<void> outlast_outage(const Foreground& command);

  os::Home home_;
  rpc::Exec exec_;
  AttemptId id_;
  std::string token_;
  Notices& notices_;
  std::vector<int> listeners_;
  std::optional<Verdict> verdict_;
};

}  // namespace tipstaff::cli
