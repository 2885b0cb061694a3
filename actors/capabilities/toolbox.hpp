#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {

/// One session's use of the installed plugins. schemas/plugin.capnp specifies it.
class Toolbox {
 public:
  Toolbox(const Bearer& bearer, AgentName agent, SessionId session);

  void tools(Then<std::vector<plugin::Tool>> then);

  /// An empty `approval` asks, and any other spends. Both calls go on even if this is dropped.
  void call(const std::string& tool, const std::string& arguments, const ApprovalId& approval,
            Then<plugin::Called> then);
  void install(std::vector<plugin::File> files, const ApprovalId& approval,
               Then<plugin::Called> then);

  /// Who calls. What is under way shares it, so the session stays held.
  struct Caller {
    Bearer bearer;
    AgentName agent;
    SessionId id;
    std::shared_ptr<Session> session;

    /// Calls `allowed` only if the gate allows it, and otherwise answers `then`.
    void judge(const api::Call& call, const ApprovalId& approval, const Then<plugin::Called>& then,
               std::function<void(plugin::Called)> allowed) const;

    /// Records how an allowed call ended, and then answers.
    void conclude(const AttemptId& attempt, const std::string& failure,
                  Answer<plugin::Called> answer, Then<plugin::Called> then) const;
  };

 private:
  Caller caller_;
};

}  // namespace tipstaff::capabilities
