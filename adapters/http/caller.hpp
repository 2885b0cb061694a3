// On whose behalf the proxy acts.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "actors/quota.hpp"
#include "adapters/http/dns.hpp"
#include "adapters/http/inspection.hpp"
#include "adapters/http/proxy.hpp"
#include "adapters/net/pipe.hpp"
#include "adapters/net/resolver.hpp"
#include "adapters/net/wait.hpp"

namespace tipstaff::http {

/// What all of a proxy's connections share.
struct Services {
  io::Loop& loop;
  actors::Runtime& runtime;
  ProxyOptions options;
  Inspection inspection;
  /// Where the daemon itself listens on loopback.
  std::vector<std::uint16_t> own_ports;
  io::PipeStock pipes;

  /// Connections, and the sockets that sandboxes listen on.
  actors::Quota sockets{options.limits.agent_connections};
  /// Connections that are being told of a limit. Any more are closed without a word.
  actors::Quota refusals{64};
  /// Threads that wait for a name, which can outlast their session.
  actors::Quota lookups{128};
  /// The bodies that are held for a person.
  actors::Quota held_bodies{options.limits.agent_backlog};
};

/// One session of one agent, or with an empty session the agent itself. It is known from the socket
/// that a connection came in on, or from a token, and from nothing else that a client says.
class Caller {
 public:
  Caller(Services& services, const AgentName& agent, SessionId session,
         std::optional<Digest> token_hash = {});
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() = default;

  [[nodiscard]] Services& services() const { return *services_; }
  [[nodiscard]] const Stream& gate() const { return gate_; }
  [[nodiscard]] const SessionId& session() const { return session_; }
  [[nodiscard]] io::Resolver& resolver() { return resolver_; }
  [[nodiscard]] SyntheticNames& names() { return names_; }

  /// Whether it was known by a token that is no longer good.
  [[nodiscard]] bool revoked() const;

  /// For how to carry what the gate allows. Null when the gate would refuse everything.
  [[nodiscard]] std::shared_ptr<const policy::Policy> policy() const;

  /// Rises whenever the session's taint or policy changes, it closes, or the store fails. Nothing
  /// that was allowed or vetted in one epoch holds in the next.
  /// Asking first finds out whether a private file has been opened.
  [[nodiscard]] std::uint64_t epoch() const;
  void end_epoch();

  /// Until the epoch rises, or somebody calls `announce`.
  [[nodiscard]] io::Signal::Wait change() { return changed_->wait(); }
  void announce();

 private:
  Services* services_;
  Stream gate_;
  SessionId session_;
  std::optional<Digest> token_hash_;
  io::Resolver resolver_;
  SyntheticNames names_;
  std::uint64_t epoch_ = 0;
  std::shared_ptr<io::Signal> changed_ = std::make_shared<io::Signal>();
  actors::Subscription notices_;
  actors::Subscription forewarnings_;
};

}  // namespace tipstaff::http
