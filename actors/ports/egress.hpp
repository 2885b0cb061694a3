#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actors/ports/loop.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::actors {

/// The proxy, as the API sees it. Called on the loop's thread.
class Egress {
 public:
  virtual ~Egress() = default;

  /// Serves a sandbox's listening sockets as that session until the subscription is dropped, which
  /// also closes its connections. It owns the descriptors from here on, even when it fails, and
  /// tells from each socket's type and address what it is for.
  virtual Result<Subscription> serve(const AgentName& agent, const SessionId& session,
                                     std::vector<int> listeners) = 0;

  /// The certificate, as PEM, that a client must trust for its TLS to be inspected.
  [[nodiscard]] virtual std::string authority() const = 0;

  /// Names a loopback port on which the daemon listens, so that nothing is ever let through to it.
  virtual void shield(std::uint16_t port) = 0;
};

}  // namespace tipstaff::actors
