#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "actors/capabilities/door.hpp"
#include "adapters/net/task.hpp"

namespace tipstaff::prax {

/// Holds each session for a while after its last request, as a connection would. That keeps its
/// taint lease renewed, and a delegate open.
class HeldSessions {
 public:
  using Session = std::shared_ptr<capabilities::Session>;

  explicit HeldSessions(capabilities::Services& services) : services_{services} {}

  void hold(std::string_view token, Session session);
  void drop(std::string_view token);

  /// The session of this token, which is taken up again if it was let go.
  io::Task<Answer<Session>> use(std::string_view token);

 private:
  struct Held {
    Session session;
    actors::Subscription timer;
  };

  capabilities::Services& services_;
  std::map<Digest, Held> held_;
};

}  // namespace tipstaff::prax
