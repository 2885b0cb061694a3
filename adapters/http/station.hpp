#pragma once

#include <cstddef>
#include <vector>

#include "adapters/http/caller.hpp"
#include "adapters/net/socket.hpp"

namespace tipstaff::http {

/// Serves one sandbox's listening sockets. Destroying it closes them and their connections.
class Station {
 public:
  Station(Services& services, const AgentName& agent, const SessionId& session);

  /// Tells from the socket's type and address what it is for.
  Result<void> serve(os::Fd listener);

 private:
  io::Task<> listen(io::Socket listener);
  io::Task<> converse(io::Socket socket);
  io::Task<> turn_away(io::Socket socket);

  Caller caller_;
  io::Tasks connections_;
  io::Tasks refusals_;
  io::Tasks listeners_;
};

}  // namespace tipstaff::http
