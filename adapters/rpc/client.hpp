// The API from C++, as blocking calls on plain values. schemas/api.capnp says what each one means.
//
// It starts no thread. A handle stays on the thread that connected, and keeps its connection open.
// A lost connection is an `unavailable` refusal. Connecting makes the process ignore SIGPIPE and
// block SIGUSR1, which a caller must undo for the programs that it starts.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "actors/capabilities/answer.hpp"
#include "adapters/os/home.hpp"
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
  Answer<void> start();
  Answer<void> end(const Exit& exit);
  Answer<void> clean();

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

class Session : public Handle {
 public:
  using Handle::Handle;

  Answer<api::SessionState> describe();
  Answer<void> raise_taint(const std::string& cause);
  Answer<void> close();
};

struct OpenedSession {
  api::OpenedSession facts;
  Session session;
};

class Agent : public Handle {
 public:
  using Handle::Handle;

  Answer<OpenedSession> open_session();
  Answer<Launched> launch(const api::Launch& launch);
};

class Auditor : public Handle {
 public:
  using Handle::Handle;

  Answer<api::Status> status();
  Answer<std::vector<Record>> read(std::uint64_t from, bool wait);
};

class Person : public Handle {
 public:
  using Handle::Handle;

  Auditor auditor();
  Answer<Launched> launch(const AgentName& agent, const std::optional<PolicySource>& policy,
                          const api::Launch& launch);
  /// All of them, oldest first.
  Answer<std::vector<api::Pending>> approvals();
  Answer<api::Detail> inspect(const std::string& approval);
  Answer<api::Pending> decide(const std::string& approval, const api::Answer& answer);
  Answer<void> apply_policy(const AgentName& agent, const PolicySource& policy);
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
  bool start_daemon = true;
};

/// Connects to the home's daemon, starting it if none runs.
Answer<Login> log_in(const os::Home& home, const LoginOptions& options = {});

/// The same, for the home that the environment names.
Answer<Login> log_in();

}  // namespace tipstaff::rpc
