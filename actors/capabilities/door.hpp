#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "actors/capabilities/agent.hpp"
#include "actors/capabilities/channel.hpp"
#include "actors/capabilities/person.hpp"

namespace tipstaff::capabilities {

/// What a token was exchanged for.
struct Access {
  api::Identity identity;
  std::variant<std::shared_ptr<Agent>, std::shared_ptr<Session>, std::shared_ptr<Exec>,
               std::shared_ptr<Auditor>, std::shared_ptr<Person>, std::shared_ptr<Channel>>
      capability;
};

/// Exchanges a token for the one capability that it stands for.
class Door {
 public:
  virtual ~Door() = default;

  virtual void login(Peer peer, std::string_view token, Then<Access> then) = 0;
  virtual void unlock(Peer peer, std::string passphrase, Then<std::shared_ptr<Person>> then) = 0;
};

/// The door of the daemon's own sockets.
std::shared_ptr<Door> main_door(Services& services);

/// The door inside a sandbox. It gives that sandbox's session and nothing else, so that a token or
/// passphrase which finds its way in there is of no use. Any thread may make one.
std::shared_ptr<Door> sandbox_door(std::shared_ptr<Exec> exec);

}  // namespace tipstaff::capabilities
