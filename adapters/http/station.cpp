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

/// Any local user can connect to the lobby, so those without a token cannot stay.
constexpr Duration time_to_identify = std::chrono::seconds{10};

int socket_option(const os::Fd& socket, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  return ::getsockopt(socket.get(), SOL_SOCKET, option, &value, &size) == 0 ? value : 0;
}

}  // namespace

Station::Station(Services& services, const AgentName& agent, const SessionId& session)
    : caller_{std::make_shared<Caller>(services, agent, session)},
      listening_{services.sockets.share_of(agent)} {}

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

  if (!listening_.resize(listening_.size() + 1)) {
    return failure(too_many_sockets(caller_->services().options.limits));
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

    Services& services = caller_->services();
    actors::Share share = listening_.another();
    if (connections_.size() < services.options.limits.connections && share.resize(1)) {
      connections_.spawn(converse(std::move(*socket), service, std::move(share)));
      continue;
    }
    share = services.refusals.share_of(caller_->gate().agent);
    if (share.resize(1)) refusals_.spawn(turn_away(std::move(*socket), std::move(share)));
  }
}

io::Task<> Station::converse(io::Socket socket, Service service,
                             [[maybe_unused]] actors::Share share) {
  if (service == Service::dns) {
    co_await serve_dns_stream(std::move(socket), caller_->names());
    co_return;
  }

  Conversation conversation{caller_, std::move(socket)};
  io::Task<> work =
      service == Service::proxy ? conversation.serve_proxy() : conversation.serve_transparently();
  co_await work;
}

io::Task<> Station::turn_away(io::Socket socket, [[maybe_unused]] actors::Share share) {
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

    connections_.spawn(converse(std::move(*socket)));
  }
}

io::Task<> Lobby::converse(io::Socket socket) {
  std::shared_ptr<void> seat = strangers_.seat(socket.fd());
  Conversation conversation{*services_, doorkeeper_, std::move(socket), std::move(seat)};
  io::Task<> work = conversation.serve_proxy();
  io::Task<> patience = io::sleep(services_->loop, time_to_identify);
  co_await io::first_of(work, patience);
  if (conversation.identified()) co_await work;
}

}  // namespace tipstaff::http
