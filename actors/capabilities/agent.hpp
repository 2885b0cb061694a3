#pragma once

#include <memory>

#include "actors/capabilities/launch.hpp"
#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {

struct OpenedSession {
  api::OpenedSession facts;
  std::shared_ptr<Session> session;
};

/// What a harness holds. schemas/api.capnp specifies it.
class Agent {
 public:
  Agent(const Bearer& bearer, AgentName name) : bearer_{bearer}, name_{std::move(name)} {}

  void open_session(Then<OpenedSession> then);
  void launch(api::Launch request, Then<Launched> then);

 private:
  Bearer bearer_;
  AgentName name_;
};

}  // namespace tipstaff::capabilities
