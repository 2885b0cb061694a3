// The API's server. It has a thread of its own, translates, and decides nothing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "actors/capabilities/door.hpp"
#include "adapters/os/fd.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::rpc {

struct ServerOptions {
  std::filesystem::path socket;
  /// On 127.0.0.1. Zero takes a free one.
  std::uint16_t port = 0;
  Limits limits;
};

/// Destroying it closes every connection and drops their capabilities, which the loop must then
/// still run to destroy.
class Server {
 public:
  /// Both sockets are listening when it returns.
  static Result<std::unique_ptr<Server>> start(actors::Loop& loop,
                                               std::shared_ptr<capabilities::Door> door,
                                               const ServerOptions& options);

  virtual ~Server() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;

  /// Serves a sandbox's door on its listening socket, until the subscription is dropped.
  [[nodiscard]] virtual actors::Subscription open_door(
      os::Fd listener, std::shared_ptr<capabilities::Door> door) = 0;
};

}  // namespace tipstaff::rpc
