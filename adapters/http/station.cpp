#include "adapters/http/station.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <chrono>
#include <utility>

#include "adapters/http/conversation.hpp"
#include "adapters/http/name_server.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::http {
namespace {

constexpr std::uint16_t dns_port = 53;

/// Past this many, a connection over the limit is closed without being told why.
constexpr std::size_t most_refusals = 16;

/// Any local user can connect to the lobby, so those without a token are few, and cannot stay.
constexpr std::size_t most_strangers = 1024;
constexpr Duration time_to_identify = std::chrono::seconds{10};

int socket_option(const os::Fd& socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  return ::getsockopt(socket.get(), SOL_SOCKET, option, &value, &size) == 0 ? value : 0;
}

}  // namespace

Station::Station(Services& services, const AgentName& agent, const SessionId& session)
    : caller_{std::make_shared<Caller>(services, agent, session)} {}

Result<void> Station::serve(os::Fd listener) {
  const Result<io::SocketAddress> bound = io::local_address(listener.get());
  if (!bound) return failure(bound.error());

  const bool datagrams = socket_option(listener, SO_TYPE) == SOCK_DGRAM;
  if (!datagrams && socket_option(listener, SO_ACCEPTCONN) == 0) {
    return failure("a socket is not listening");
  }
  if (::fcntl(listener.get(), F_SETFL, O_NONBLOCK) != 0) {
    return os::system_failure("cannot serve a socket");
  }

  Service service = Service::proxy;
  if (bound->port == dns_port) service = Service::dns;
  if (bound->address == "0.0.0.0" || bound->address == "::") service = Service::transparent;

  io::Socket socket{caller_->services().loop, std::move(listener)};
  listeners_.spawn(datagrams ? serve_dns_datagrams(std::move(socket), caller_->names())
                             : listen(std::move(socket), service));
  return {};
}

io::Task<> Station::listen(io::Socket listener, Service service) {
  for (;;) {
    Result<io::Socket> socket = co_await io::accept(listener);
    if (!socket) co_return;

    if (connections_.size() < caller_->services().options.limits.connections) {
      connections_.spawn(converse(std::move(*socket), service));
    } else if (refusals_.size() < most_refusals) {
      refusals_.spawn(turn_away(std::move(*socket)));
    }
  }
}

io::Task<> Station::converse(io::Socket socket, Service service) {
  if (service == Service::dns) {
    co_await serve_dns_stream(std::move(socket), caller_->names());
    co_return;
  }

  Conversation conversation{caller_, std::move(socket)};
  io::Task<> work =
      service == Service::proxy ? conversation.serve_proxy() : conversation.serve_transparently();
  co_await work;
}

io::Task<> Station::turn_away(io::Socket socket) {
  Conversation conversation{caller_, std::move(socket)};
  co_await conversation.turn_away();
}

Lobby::Lobby(Services& services, io::Socket listener)
    : services_{&services}, doorkeeper_{services} {
  listeners_.spawn(listen(std::move(listener)));
}

io::Task<> Lobby::listen(io::Socket listener) {
  for (;;) {
    Result<io::Socket> socket = co_await io::accept(listener);
    if (!socket) co_return;

    if (connections_.size() < doorkeeper_.admitted() + most_strangers) {
      connections_.spawn(converse(std::move(*socket)));
    }
  }
}

io::Task<> Lobby::converse(io::Socket socket) {
  Conversation conversation{*services_, doorkeeper_, std::move(socket)};
  io::Task<> work = conversation.serve_proxy();
  io::Task<> patience = io::sleep(services_->loop, time_to_identify);
  co_await io::first_of(work, patience);
  if (conversation.identified()) co_await work;
}

}  // namespace tipstaff::http
