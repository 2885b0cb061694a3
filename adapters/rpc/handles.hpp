// The API from C++, as blocking calls on plain values. api.capnp says what each one means.
//
// It starts no thread. A handle stays on the thread that connected, and keeps its connection open.
// A lost connection is an `unavailable` refusal. Connecting makes the process ignore SIGPIPE and
// block SIGUSR1, which a caller must undo for the programs that it starts.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::rpc {

struct Remote;

/// A capability. Copies share it, and the daemon sees it dropped with the last of them.
class Handle {
 public:
  explicit Handle(std::shared_ptr<Remote> remote) : remote_{std::move(remote)} {}

  /// False once a call has found the connection lost.
  [[nodiscard]] bool connected() const;

 protected:
  [[nodiscard]] Remote& remote() const { return *remote_; }

 private:
  std::shared_ptr<Remote> remote_;
};

class Exec : public Handle {
 public:
  using Handle::Handle;

  /// The daemon gets copies of the descriptors.
  Answer<void> serve(std::span<const int> listeners);
  Answer<void> guard_browser(int pipe, int endpoint, const std::string& key);
  Answer<void> start(const std::vector<std::string>& writable = {},
                     const std::vector<std::string>& readable = {});
  Answer<void> end(const Exit& exit);
  Answer<void> clean();
  Answer<void> withdraw_skill(const std::string& folder);

  /// Waits for news. It returns none as soon as one of `wake_on` is readable or `patience` is over,
  /// and nothing is lost by that.
  Answer<std::vector<api::News>> hear(std::span<const int> wake_on = {},
                                      std::optional<Duration> patience = {});
};

struct Launched {
  api::Launched facts;
  /// Empty when the command was denied.
  std::optional<Exec> exec;
};

class PluginShelf;
class Sandbox;
class Toolbox;

class Files : public Handle {
 public:
  using Handle::Handle;

  Answer<files::Outcome> use(const files::Request& wanted);
};

struct OpenedSession;
struct Permitted;

class Session : public Handle {
 public:
  using Handle::Handle;

  /// Asks, waits for a person if it must, and spends the approval. Run the tool only if the verdict
  /// allows it. `heartbeat` is called as the wait begins and every 15 seconds of it, and returning
  /// false from it withdraws the question.
  Answer<api::Ruling> authorize(const api::Call& call,
                                const std::function<bool(const api::Ruling&)>& heartbeat = {});

  /// One round of that wait, of at most `patience`. While nobody has answered it gives `asked`.
  Answer<api::Ruling> follow(const api::Call& call, const api::Ruling& asked,
                             Duration patience = {});

  Answer<std::vector<std::string>> define(const std::string& server,
                                          const std::vector<std::string>& definitions);
  Answer<api::Ruling> ask(const api::Call& call);
  Answer<api::Progress> check(const ApprovalId& approval);
  Answer<api::Progress> wait(const ApprovalId& approval, Duration heartbeat = {});
  Answer<api::Ruling> spend(const ApprovalId& approval, const api::Call& call);
  Answer<void> finish(const AttemptId& attempt, const std::string& failure = {});
  Answer<void> withdraw(const ApprovalId& approval);

  Answer<void> raise_taint(const std::string& cause);
  Answer<api::Content> report(const std::string& source, const std::string& text);
  Answer<api::Screened> screen(const std::string& reply);
  Answer<Toolbox> plugins();

  Answer<api::SessionState> describe();
  Answer<std::vector<api::SkillState>> skills();
  Answer<TaskId> begin_task();
  Answer<Files> files(const std::string& mount = {});
  Answer<OpenedSession> delegate();
  Answer<OpenedSession> begin_turn(Duration lifetime);
  Answer<Sandbox> open_sandbox(const api::SandboxOptions& options = {});
  Answer<Permitted> permit(const api::Call& call, const ApprovalId& approval = {});
  Answer<Launched> launch(const api::Launch& launch);
  Answer<void> close();
};

struct OpenedSession {
  api::OpenedSession facts;
  Session session;
};

class Agent : public Handle {
 public:
  using Handle::Handle;

  Answer<OpenedSession> open_session(const api::Opening& opening = {});
  Answer<Session> conversation(const std::string& name);
  Answer<Launched> launch(const api::Launch& launch);
  Answer<std::vector<api::Resume>> resumes(Duration heartbeat = {});
  Answer<void> acknowledge(const ApprovalId& approval);
};

class Channel : public Handle {
 public:
  using Handle::Handle;

  Answer<api::Content> deliver(const SessionId& session, const std::string& source, Trust trust,
                               const std::string& text);
};

class Auditor : public Handle {
 public:
  using Handle::Handle;

  Answer<api::Status> status();
  Answer<std::vector<Record>> read(std::uint64_t from, bool wait);
  Answer<PolicySource> applied_policy(const AgentName& agent);
};

class Person : public Handle {
 public:
  using Handle::Handle;

  Auditor auditor();
  Answer<Launched> launch(const AgentName& agent, const std::optional<PolicySource>& policy,
                          const api::Launch& launch);
  Answer<Session> conversation(const AgentName& agent, const std::optional<PolicySource>& policy,
                               const std::string& name);
  /// All of them, oldest first.
  Answer<std::vector<api::Pending>> approvals();
  Answer<api::Detail> inspect(const std::string& approval);
  Answer<api::Pending> decide(const std::string& approval, const api::Answer& answer);
  Answer<void> apply_policy(const AgentName& agent, const PolicySource& policy);

  Answer<std::vector<api::HeldGrant>> grants();
  Answer<api::HeldGrant> revoke(const std::string& grant);

  Answer<std::vector<api::SessionState>> sessions();
  Answer<std::vector<files::PrivateFile>> private_files();
  Answer<std::uint64_t> clear_private_files(const std::string& path);

  Answer<std::vector<api::AgentState>> agents();
  Answer<std::string> add_agent(const AgentName& name, const std::optional<PolicySource>& policy);
  Answer<void> remove_agent(const AgentName& name);
  Answer<std::string> issue_token(api::Role role, const std::string& name);
  Answer<void> revoke_token(api::Role role, const std::string& name);

  Answer<void> set_secret(const api::SecretSetting& setting, const std::string& value);
  Answer<std::vector<api::SecretInfo>> secrets();
  Answer<void> remove_secret(const std::string& name);

  Answer<void> sync_skills(const AgentName& agent, const std::string& workspace,
                           const std::vector<SkillSetup>& skills);
  Answer<std::vector<api::SkillState>> skills(const AgentName& agent);

  Answer<PluginShelf> plugins();

  Answer<api::Archived> archive(Duration older_than);

  Answer<api::ConsoleLink> console_link();
  Answer<void> set_passphrase(const std::string& passphrase);
  Answer<void> stop();
};

/// What a token was exchanged for. Asking for anything else is refused, and says why.
class Login {
 public:
  Login(api::Identity identity, std::shared_ptr<Remote> remote)
      : identity_{std::move(identity)}, remote_{std::move(remote)} {}

  [[nodiscard]] const api::Identity& identity() const { return identity_; }

  [[nodiscard]] Answer<Person> person() const;
  /// A person is an auditor too.
  [[nodiscard]] Answer<Auditor> auditor() const;
  [[nodiscard]] Answer<Agent> agent() const;
  [[nodiscard]] Answer<Session> session() const;
  [[nodiscard]] Answer<Channel> channel() const;
  [[nodiscard]] Answer<Exec> exec() const;

 private:
  template <class Wanted>
  Answer<Wanted> as(api::Role role) const;

  api::Identity identity_;
  std::shared_ptr<Remote> remote_;
};

struct LoginOptions {
  /// Otherwise $TIPSTAFF_TOKEN, and only when that is not set, the Person key.
  std::optional<std::string> token;
  /// For a home that has one instead of a Person key. Otherwise it is asked for on the terminal.
  std::optional<std::string> passphrase;
  bool start_daemon = true;
};

/// Connects to the daemon of the home that the environment names. If none runs, it starts the
/// `tipstaffd` beside this program, or else the one on $PATH. With $TIPSTAFF_API set to
/// 127.0.0.1:PORT, as it is in a sandbox, it connects there instead, and never as a person.
Answer<Login> log_in(const LoginOptions& options = {});

}  // namespace tipstaff::rpc
