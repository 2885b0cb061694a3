// What the daemon holds for the commands that it runs itself.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "actors/capabilities/services.hpp"
#include "actors/ports/sandboxes.hpp"

namespace tipstaff::capabilities {

class Door;
class Process;
class Sandbox;

/// It must outlive every capability.
struct Hosting {
  actors::Sandboxes& sandboxes;
  /// Serves the API on a sandbox's listening socket, which it owns from then on.
  std::function<actors::Subscription(int listener, std::shared_ptr<Door>)> open_door;

  /// How many sandboxes each agent has open.
  std::map<AgentName, std::size_t> open;
  std::map<std::pair<SessionId, std::string>, std::shared_ptr<Sandbox>> named;
  /// Each stays until its ending is recorded, whether or not anybody holds it.
  std::set<std::shared_ptr<Process>> processes;
  actors::Subscription accounting;
};

/// Records as interrupted the commands that died with an earlier daemon.
void account_for_lost_commands(actors::Runtime& runtime, Hosting& hosting);

/// Lets go of every sandbox, which kills its commands.
void stop_hosting(Hosting& hosting);

}  // namespace tipstaff::capabilities
