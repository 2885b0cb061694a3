// Sockets that tasks wait on. Addresses are numeric text, as in the log.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "adapters/net/loop.hpp"
#include "adapters/net/wait.hpp"
#include "adapters/os/fd.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::io {

struct SocketAddress {
  std::string address;
  std::uint16_t port = 0;
};

/// A non-blocking socket on the loop. It waits only for readiness, and lends no buffer to Asio,
/// so a task that waits on it can be destroyed at any time.
class Socket {
 public:
  /// The descriptor must be non-blocking already.
  Socket(Loop& loop, os::Fd descriptor);
  Socket(Socket&&) noexcept = default;
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  Socket& operator=(Socket&&) = delete;
  ~Socket();

  [[nodiscard]] int fd() const;
  [[nodiscard]] Loop& loop() const;

  [[nodiscard]] Signal::Wait readable();
  [[nodiscard]] Signal::Wait writable();
  /// The connection was reset, or is closed both ways.
  [[nodiscard]] Signal::Wait broken();

  /// False from `drained` until the loop sees input again. It saves reads that would find nothing.
  [[nodiscard]] bool may_have_input() const;
  void drained();

  /// Has the loop keep `may_have_input` current while no task waits.
  void watch_input();

 private:
  struct State;

  std::shared_ptr<State> state_;
};

/// The socket's own end. An IPv4 address is given as such on an IPv6 socket too.
Result<SocketAddress> local_address(int descriptor);

/// Listens on 127.0.0.1. Port zero takes a free one.
Result<Socket> listen_on_loopback(Loop& loop, std::uint16_t port);

/// The next connection. It waits out a shortage of descriptors, and fails only when the socket no
/// longer listens.
Task<Result<Socket>> accept(Socket& listener);

struct Dialled {
  Socket socket;
  std::string address;
};

/// The first of these addresses to answer. Each gets a head start on the next (RFC 8305), so one
/// that is silent does not hide the others. The failure names them all.
Task<Result<Dialled>> dial(Loop& loop, std::span<const std::string> addresses, std::uint16_t port);

}  // namespace tipstaff::io
