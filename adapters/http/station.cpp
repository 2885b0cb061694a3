#include "adapters/http/station.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <utility>

#include <fmt/format.h>

#include "adapters/http/conversation.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::http {
namespace {

/// Past this many, a connection over the limit is closed without being told why.
constexpr std::size_t most_refusals = 16;

int socket_option(const os::Fd& socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  return ::getsockopt(socket.get(), SOL_SOCKET, option, &value, &size) == 0 ? value : 0;
}

}  // namespace

Station::Station(Services& services, const AgentName& agent, const SessionId& session)
    : caller_{services, agent, session} {}

Result<void> Station::serve(os::Fd listener) {
  if (const auto address = io::local_address(listener.get()); !address) {
    return failure(address.error());
  }
  if (socket_option(listener, SO_ACCEPTCONN) == 0) return failure("a socket is not listening");
  if (::fcntl(listener.get(), F_SETFL, O_NONBLOCK) != 0) {
    return os::system_failure("cannot serve a socket");
  }

  listeners_.spawn(listen(io::Socket{caller_.services().loop, std::move(listener)}));
  return {};
}

io::Task<> Station::listen(io::Socket listener) {
  for (;;) {
    Result<io::Socket> socket = co_await io::accept(listener);
    if (!socket) co_return;

    if (connections_.size() < caller_.services().options.limits.connections) {
      connections_.spawn(converse(std::move(*socket)));
    } else if (refusals_.size() < most_refusals) {
      refusals_.spawn(turn_away(std::move(*socket)));
    }
  }
}

io::Task<> Station::converse(io::Socket socket) {
  Conversation conversation{caller_, std::move(socket)};
  co_await conversation.serve_proxy();
}

io::Task<> Station::turn_away(io::Socket socket) {
  Conversation conversation{caller_, std::move(socket)};
  co_await conversation.turn_away(fmt::format("over the limit of {} connections at once",
                                              caller_.services().options.limits.connections));
}

}  // namespace tipstaff::http
