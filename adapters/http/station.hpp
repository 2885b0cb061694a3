// Where connections come in. Destroying either class closes its sockets and their connections.
#pragma once

#include <memory>

#include "adapters/http/doorkeeper.hpp"
#include "adapters/net/socket.hpp"
#include "adapters/os/waiting_room.hpp"

namespace tipstaff::http {

/// Serves one sandbox's sockets.
class Station {
 public:
  Station(Services& services, const AgentName& agent, const SessionId& session);

  /// Port 53 is DNS, 127.0.0.1:3128 the proxy, and what listens on every address is transparent.
  Result<void> serve(os::Fd listener);

  [[nodiscard]] std::size_t connections() const { return connections_.size(); }

 private:
  enum class Service : std::uint8_t { proxy, transparent, dns };

  io::Task<> listen(io::Socket listener, Service service);
  io::Task<> converse(io::Socket socket, Service service, actors::Share share);
  io::Task<> turn_away(io::Socket socket, actors::Share share);

  std::shared_ptr<Caller> caller_;
  actors::Share listening_;
  io::Tasks connections_;
  io::Tasks refusals_;
  io::Tasks listeners_;
};

/// Serves the port on the host's loopback, for agents' own processes.
class Lobby {
 public:
  Lobby(Services& services, io::Socket listener);

  [[nodiscard]] std::size_t connections() const { return connections_.size(); }

 private:
  io::Task<> listen(io::Socket listener);
  io::Task<> converse(io::Socket socket);

  Services* services_;
  Doorkeeper doorkeeper_;
  os::WaitingRoom strangers_;
  io::Tasks connections_;
  io::Tasks listeners_;
};

}  // namespace tipstaff::http
