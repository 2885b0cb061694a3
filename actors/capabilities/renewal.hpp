#pragma once

#include "actors/capabilities/bearer.hpp"

namespace tipstaff::capabilities {

/// Renews a session, and with it its taint lease, until it is destroyed or the token is revoked.
class Renewal {
 public:
  Renewal(const Bearer& bearer, AgentName agent, SessionId session);
  Renewal(const Renewal&) = delete;
  Renewal& operator=(const Renewal&) = delete;

 private:
  void schedule();

  Bearer bearer_;
  AgentName agent_;
  SessionId session_;
  actors::Subscription timer_;
};

}  // namespace tipstaff::capabilities
