#pragma once

#include <vector>

#include "actors/capabilities/bearer.hpp"
#include "actors/capabilities/news.hpp"
#include "actors/capabilities/private_files.hpp"
#include "actors/capabilities/renewal.hpp"

namespace tipstaff::capabilities {

/// A launcher's hold on one exec. schemas/api.capnp specifies it.
class Exec {
 public:
  Exec(const Bearer& bearer, AgentName agent, AttemptId id, SessionId session, Command command);
  Exec(const Exec&) = delete;
  Exec& operator=(const Exec&) = delete;
  ~Exec();

  [[nodiscard]] const Bearer& bearer() const { return bearer_; }
  [[nodiscard]] const AgentName& agent() const { return agent_; }
  [[nodiscard]] const SessionId& session() const { return session_; }

  /// Takes up an exec that an earlier capability launched.
  void attach(Then<void> then);

  /// It owns the descriptors from here on, even when it refuses.
  void serve(std::vector<int> listeners, const Then<void>& then);
  /// The same goes for these two.
  void guard_browser(int pipe, int listener, std::string key, const Then<void>& then);
  /// Before `start`: what the command can reach on the host. Without a workspace, its own stands.
  void share(SharedFolders folders);
  void start(Then<void> then);
  void end(Exit exit, Then<void> then);
  void clean(Then<void> then);
  void withdraw_skill(const std::string& folder, Then<void> then);

  /// A call that is still waiting gets no news.
  void hear(Then<std::vector<api::News>> then);

 private:
  [[nodiscard]] Stream stream() const { return exec_stream(agent_, id_); }
  /// Gives the input once what comes before it has succeeded.
  [[nodiscard]] Then<void> tell_next(exec::Input input, Then<void> then) const;
  void see(const Record& record);

  Bearer bearer_;
  AgentName agent_;
  AttemptId id_;
  SessionId session_;
  SharedFolders folders_;
  Renewal renewal_;

  NewsDesk desk_;
  Then<std::vector<api::News>> hearer_;
  actors::Subscription following_;
  std::vector<actors::Subscription> served_;
  actors::Subscription guarded_;
};

}  // namespace tipstaff::capabilities
