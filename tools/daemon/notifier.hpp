#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "actors/runtime.hpp"
#include "tools/daemon/children.hpp"

namespace tipstaff::daemon {

/// Runs the settings' `notify` command when a question opens, and when a parked one runs out. One
/// runs at a time, and the next speaks for all that happened meanwhile.
class Notifier {
 public:
  Notifier(actors::Runtime& runtime, Children& children, std::vector<std::string> command);
  Notifier(const Notifier&) = delete;
  Notifier& operator=(const Notifier&) = delete;

  void tell_not_done(const AgentName& agent, const Question& question);

 private:
  struct Alert {
    std::string_view event;
    AgentName agent;
    ApprovalId approval;
    std::string summary;
  };

  void see(const Record& record);
  void raise(std::string_view event, const AgentName& agent, const Question& question);
  void run_next();
  void rest();

  actors::Runtime& runtime_;
  Children& children_;
  std::vector<std::string> command_;

  /// The first that nobody has been told of, and how many there are.
  std::optional<Alert> untold_;
  std::size_t untold_count_ = 0;
  /// Set from the start of a command to the end of the pause after it.
  actors::Subscription busy_;
  actors::Subscription following_;
};

}  // namespace tipstaff::daemon
