#pragma once

#include <vector>

#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {

/// What a harness holds. schemas/api.capnp specifies it.
class Agent {
 public:
  Agent(const Bearer& bearer, AgentName name)
      : bearer_{bearer}, name_{std::move(name)}, waits_{bearer.runtime().loop()} {}

  void open_session(const api::Opening& opening, Then<OpenedSession> then);
  void conversation(const std::string& name, Then<std::shared_ptr<Session>> then);
  void launch(api::Launch request, Then<Launched> then);
  void resumes(Duration heartbeat, const Then<std::vector<api::Resume>>& then);
  void acknowledge(const ApprovalId& approval, Then<void> then);
  void placeholders(Then<std::vector<api::Variable>> then);

 private:
  /// Those that are the harness's business, oldest first.
  [[nodiscard]] std::vector<const gate::Resume*> due() const;
  [[nodiscard]] Answer<std::vector<api::Resume>> describe_due() const;

  Bearer bearer_;
  AgentName name_;
  Waits waits_;
};

}  // namespace tipstaff::capabilities
