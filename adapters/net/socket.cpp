#include "adapters/net/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>

#include "adapters/os/files.hpp"

namespace tipstaff::io {
namespace {

using Descriptor =
    boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;
using TcpEndpoint = boost::asio::ip::tcp::endpoint;

constexpr Duration head_start = std::chrono::milliseconds{250};
constexpr Duration shortage_pause = std::chrono::milliseconds{100};

void enable(int descriptor, int level, int option, int value = 1) {
  ::setsockopt(descriptor, level, option, &value, sizeof value);
}

/// No exchange has a time limit, so keep-alive probes are what finds a peer that has vanished.
void tune(int descriptor) {
  enable(descriptor, IPPROTO_TCP, TCP_NODELAY);
  enable(descriptor, SOL_SOCKET, SO_KEEPALIVE);
  enable(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, 60);
}

os::Fd open_tcp(const TcpEndpoint& endpoint) {
  return os::Fd{
      ::socket(endpoint.protocol().family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

Task<Result<Dialled>> dial_one(Loop& loop, std::string address, std::uint16_t port) {
  boost::system::error_code invalid;
  const TcpEndpoint endpoint{boost::asio::ip::make_address(address, invalid), port};
  if (invalid) co_return failure(fmt::format("{} is not an address", address));

  os::Fd descriptor = open_tcp(endpoint);
  if (!descriptor) co_return os::system_failure(address);

  tune(descriptor.get());
  const int begun = ::connect(descriptor.get(), endpoint.data(), endpoint.size());
  if (begun != 0 && errno != EINPROGRESS) co_return os::system_failure(address);

  Socket socket{loop, std::move(descriptor)};
  co_await socket.writable();

  int error = 0;
  socklen_t size = sizeof error;
  ::getsockopt(socket.fd(), SOL_SOCKET, SO_ERROR, &error, &size);
  if (error != 0) {
    errno = error;
    co_return os::system_failure(address);
  }
  co_return Dialled{std::move(socket), std::move(address)};
}

}  // namespace

struct Socket::State : std::enable_shared_from_this<State> {
  struct Readiness {
    Signal signal;
    bool armed = false;
  };

  State(Loop& owner, int fd) : loop{&owner}, descriptor{owner.context().get_executor(), fd} {}

  /// A wait stays armed when its task is cancelled, and serves the next one for free.
  Signal& arm(Readiness& readiness, Descriptor::wait_type type) {
    if (!std::exchange(readiness.armed, true)) {
      descriptor.async_wait(type, [self = shared_from_this(), &readiness, type](const auto&) {
        readiness.armed = false;
        if (type == Descriptor::wait_read) self->may_have_input = true;
        if (self->descriptor.is_open()) readiness.signal.raise();
      });
    }
    return readiness.signal;
  }

  Loop* loop;
  Descriptor descriptor;
  Readiness input;
  Readiness output;
  Readiness breakage;
  bool may_have_input = true;
};

Socket::Socket(Loop& loop, os::Fd descriptor)
    : state_{std::make_shared<State>(loop, descriptor.get())} {
  static_cast<void>(descriptor.release());
}

Socket::~Socket() {
  boost::system::error_code ignored;
  // NOLINTNEXTLINE(bugprone-unused-return-value): it repeats `ignored`.
  if (state_) state_->descriptor.close(ignored);
}

int Socket::fd() const {
  return state_->descriptor.native_handle();
}

Loop& Socket::loop() const {
  return *state_->loop;
}

Signal::Wait Socket::readable() {
  return state_->arm(state_->input, Descriptor::wait_read).wait();
}

Signal::Wait Socket::writable() {
  return state_->arm(state_->output, Descriptor::wait_write).wait();
}

Signal::Wait Socket::broken() {
  return state_->arm(state_->breakage, Descriptor::wait_error).wait();
}

bool Socket::may_have_input() const {
  return state_->may_have_input;
}

void Socket::drained() {
  state_->may_have_input = false;
}

void Socket::watch_input() {
  state_->arm(state_->input, Descriptor::wait_read);
}

Result<SocketAddress> local_address(int descriptor) {
  TcpEndpoint endpoint;
  auto size = static_cast<socklen_t>(endpoint.capacity());
  if (::getsockname(descriptor, endpoint.data(), &size) != 0) {
    return os::system_failure("cannot read a socket's address");
  }

  const auto family = endpoint.data()->sa_family;
  if (family != AF_INET && family != AF_INET6) return failure("it is not an IP socket");

  auto address = endpoint.address();
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    address = make_address_v4(boost::asio::ip::v4_mapped, address.to_v6());
  }
  return SocketAddress{address.to_string(), endpoint.port()};
}

Result<Socket> listen_on_loopback(Loop& loop, std::uint16_t port) {
  const TcpEndpoint endpoint{boost::asio::ip::address_v4::loopback(), port};
  os::Fd descriptor = open_tcp(endpoint);
  if (descriptor) enable(descriptor.get(), SOL_SOCKET, SO_REUSEADDR);

  if (!descriptor || ::bind(descriptor.get(), endpoint.data(), endpoint.size()) != 0 ||
      ::listen(descriptor.get(), SOMAXCONN) != 0) {
    return os::system_failure(fmt::format("cannot listen on 127.0.0.1:{}", port));
  }
  return Socket{loop, std::move(descriptor)};
}

Task<Result<Socket>> accept(Socket& listener) {
  for (;;) {
    // Waiting first gives the rest of the loop a turn between the connections of a flood.
    co_await listener.readable();

    os::Fd accepted{::accept4(listener.fd(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    if (accepted) {
      tune(accepted.get());
      co_return Socket{listener.loop(), std::move(accepted)};
    }

    if (errno == EINVAL) co_return os::system_failure("cannot accept a connection");
    if (errno != EAGAIN && errno != ECONNABORTED) co_await sleep(listener.loop(), shortage_pause);
  }
}

Task<Result<Dialled>> dial(Loop& loop, std::span<const std::string> addresses, std::uint16_t port) {
  if (addresses.empty()) co_return failure("there is no address");

  Task<Result<Dialled>> first = dial_one(loop, addresses.front(), port);
  if (addresses.size() == 1) co_return co_await first;

  Task<Result<Dialled>> rest = dial(loop, addresses.subspan(1), port);
  Task<> pause = sleep(loop, head_start);
  co_await first_of(first, pause);
  co_await first_of(first, rest);

  Task<Result<Dialled>>& other = first.done() ? rest : first;
  Result<Dialled> earlier = first.done() ? first.result() : rest.result();
  if (earlier) co_return std::move(earlier);

  Result<Dialled> later = co_await other;
  if (later) co_return std::move(later);
  co_return failure(fmt::format("{}; {}", earlier.error(), later.error()));
}

}  // namespace tipstaff::io
