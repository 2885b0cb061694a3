#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actors/capabilities/launch.hpp"
#include "actors/capabilities/renewal.hpp"
#include "actors/capabilities/waits.hpp"

namespace tipstaff::capabilities {

class Sandbox;
class Files;
class Session;
class Toolbox;
struct Permitted;

struct OpenedSession {
  api::OpenedSession facts;
  std::shared_ptr<Session> session;
};

/// One session of one agent. schemas/api.capnp specifies it.
class Session {
 public:
  Session(const Bearer& bearer, AgentName agent, SessionId id);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  [[nodiscard]] const Bearer& bearer() const { return bearer_; }
  [[nodiscard]] const AgentName& agent() const { return agent_; }
  [[nodiscard]] const SessionId& id() const { return id_; }

  /// Takes up a session that was opened earlier, and raises its lease again if that has lapsed.
  void resume(Then<void> then);

  void describe(Then<api::SessionState> then);
  void skills(Then<std::vector<api::SkillState>> then);
  void begin_task(Then<TaskId> then);
  void delegate(Then<OpenedSession> then);
  void begin_turn(Duration lifetime, Then<OpenedSession> then);
  void launch(api::Launch request, Then<Launched> then);
  void open_sandbox(api::SandboxOptions options, const Then<std::shared_ptr<Sandbox>>& then);
  void files(const std::string& mount, const Then<std::shared_ptr<Files>>& then);
  void close(Then<void> then);

  void raise_taint(const std::string& cause, Then<void> then);
  void report(const std::string& source, const std::string& text, Then<api::Content> then);
  void screen(const std::string& reply, Then<api::Screened> then);
  void plugins(const Then<std::shared_ptr<Toolbox>>& then);

  void define(const std::string& server, const std::vector<std::string>& definitions,
              Then<std::vector<std::string>> then);
  void ask(const api::Call& call, Then<api::Ruling> then);
  void check(const ApprovalId& approval, Then<api::Progress> then);
  void wait(const ApprovalId& approval, Duration heartbeat, const Then<api::Progress>& then);
  void spend(const ApprovalId& approval, const api::Call& call, Then<api::Ruling> then);
  void permit(const api::Call& call, const ApprovalId& approval, Then<Permitted> then);
  void finish(const AttemptId& attempt, const std::string& failure, Then<void> then);
  void withdraw(const ApprovalId& approval, Then<void> then);

 private:
  /// Its calls are ticketed.
  friend class Errand;

  /// Null once it has closed.
  [[nodiscard]] const gate::Session* state() const;
  [[nodiscard]] Answer<api::Progress> progress_of(const ApprovalId& approval) const;
  void judge(const api::Call& call, gate::Judge input, Then<api::Ruling> then);
  void tell_gate(gate::Input input, Then<void> then);

  Bearer bearer_;
  AgentName agent_;
  SessionId id_;
  Renewal renewal_;
  Waits waits_;
};

/// Gives `input` an id, and opens that session with a token of its own.
void open_session(const Bearer& bearer, const AgentName& agent, gate::OpenSession input,
                  Then<OpenedSession> then);

api::SessionState state_of(const World& world, const AgentName& agent,
                           const gate::Session& session);

}  // namespace tipstaff::capabilities
