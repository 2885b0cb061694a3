#pragma once

#include <functional>
#include <set>

#include "actors/capabilities/launch.hpp"
#include "adapters/os/home.hpp"
#include "tools/daemon/children.hpp"

namespace tipstaff::daemon {

/// Runs a parked command again when a person has approved what it asked.
///
/// The launch takes the resume out of the gate in the same record, and a launcher is started only
/// after that. So a crash at any point leaves the command either still due or never repeated.
class Rerunner {
 public:
  /// Hears of an approved question whose command could not be run again.
  using NotDone = std::function<void(const AgentName&, const Question&)>;

  Rerunner(capabilities::Services& services, Children& children, os::Home home, NotDone not_done);
  Rerunner(const Rerunner&) = delete;
  Rerunner& operator=(const Rerunner&) = delete;

 private:
  struct Due {
    AgentName agent;
    ApprovalId approval;
    Question question;
    gate::Relaunch relaunch;
  };

  void look_in(Duration delay);
  void look();
  void launch(const Due& due);
  void report_not_done(const Due& due, const std::string& cause);
  void give_up(const Due& due, const std::string& cause);
  void hand_over(const Due& due, const api::Launch& request,
                 const capabilities::Launched& launched);

  capabilities::Services& services_;
  Children& children_;
  os::Home home_;
  NotDone not_done_;
  std::set<ApprovalId> launching_;
  actors::Subscription timer_;
  actors::Subscription following_;
};

}  // namespace tipstaff::daemon
