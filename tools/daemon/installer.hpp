#pragma once

#include <map>
#include <memory>
#include <string>

#include "actors/capabilities/sandbox.hpp"
#include "adapters/os/home.hpp"

namespace tipstaff::daemon {

/// Runs approved skills' install steps in the provision phase, one skill at a time for each agent.
///
/// The steps start only after the gate has recorded that they are running. So a crash leaves them
/// either still due, or failed and not repeated until a person syncs.
class Installer {
 public:
  Installer(capabilities::Services& services, os::Home home);
  Installer(const Installer&) = delete;
  Installer& operator=(const Installer&) = delete;

 private:
  struct Job {
    AgentName agent;
    gate::Skill skill;
    std::shared_ptr<capabilities::Sandbox> sandbox;
    actors::Subscription running;
  };

  void look_in(Duration delay);
  void look();
  void begin(const AgentName& agent, const gate::Skill& skill);
  void run(const std::shared_ptr<Job>& job);
  /// An empty `failure` is success.
  void end(const AgentName& agent, const gate::Skill& skill, const std::string& failure);

  capabilities::Services& services_;
  os::Home home_;
  /// Dropping one kills its command.
  std::map<AgentName, std::shared_ptr<Job>> jobs_;
  actors::Subscription timer_;
  actors::Subscription following_;
};

}  // namespace tipstaff::daemon
