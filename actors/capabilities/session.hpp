#pragma once

#include <string>

#include "actors/capabilities/bearer.hpp"
#include "actors/capabilities/renewal.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::capabilities {

/// One session of one agent. schemas/api.capnp specifies it.
class Session {
 public:
  Session(const Bearer& bearer, AgentName agent, SessionId id);

  /// Takes up a session that was opened earlier, and raises its lease again if that has lapsed.
  void resume(Then<void> then);

  void describe(Then<api::SessionState> then);
  void raise_taint(const std::string& cause, Then<void> then);
  void close(Then<void> then);

 private:
  void tell_gate(gate::Input input, Then<void> then);

  Bearer bearer_;
  AgentName agent_;
  SessionId id_;
  Renewal renewal_;
};

}  // namespace tipstaff::capabilities
