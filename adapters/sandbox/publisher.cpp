#include "adapters/sandbox/publisher.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <cerrno>
#include <list>

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {
namespace {

/// Further clients wait in the listener's queue.
constexpr std::size_t most_bridges = 256;

/// A client on the host and its connection inside.
class Bridge {
 public:
  Bridge(os::Fd outside, os::Fd inside) : sockets_{std::move(outside), std::move(inside)} {
    const int on = 1;
    for (const os::Fd& socket : sockets_) {
      ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
  }

  /// What the bytes that come from one side wait for.
  [[nodiscard]] pollfd interest(std::size_t side) const {
    if (!waiting_.at(side).empty()) return {.fd = sockets_.at(1 - side).get(), .events = POLLOUT};
    return {.fd = ended_.at(side) ? -1 : sockets_.at(side).get(), .events = POLLIN};
  }

  /// False when there was nothing to move.
  bool pump(std::size_t side) {
    std::string& waiting = waiting_.at(side);
    const int to = sockets_.at(1 - side).get();
    if (waiting.empty()) {
      std::array<char, 65536> bytes{};
      const auto size = ::recv(sockets_.at(side).get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
      if (size < 0 && errno == EAGAIN) return false;
      if (size <= 0) {
        ::shutdown(to, SHUT_WR);
        ended_.at(side) = true;
        return false;
      }
      waiting.assign(bytes.data(), size);
    }

    const auto sent = ::send(to, waiting.data(), waiting.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) waiting.erase(0, sent);
    if (sent < 0 && errno != EAGAIN) {
      waiting.clear();
      ended_.at(side) = true;
    }
    return sent > 0;
  }

  [[nodiscard]] bool ended() const { return ended_[0] && ended_[1]; }

 private:
  std::array<os::Fd, 2> sockets_;
  std::array<std::string, 2> waiting_;
  std::array<bool, 2> ended_{};
};

}  // namespace

Result<std::vector<Publisher::Port>> Publisher::listen(const std::vector<std::uint16_t>& numbers) {
  std::vector<Port> ports;
  for (const std::uint16_t number : numbers) {
    os::Fd listener{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const int on = 1;
    ::setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(number), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(listener.get(), SOMAXCONN) != 0) {
      return os::system_failure(fmt::format("publishing 127.0.0.1:{}", number));
    }
    ports.push_back({.number = number, .listener = std::move(listener)});
  }
  return ports;
}

Publisher::Publisher(std::vector<Port> ports, const Sandbox& sandbox) : ports_{std::move(ports)} {
  if (ports_.empty()) return;
  stop_.reset(::eventfd(0, EFD_CLOEXEC));
  if (!stop_) throw std::runtime_error{"too many files are open"};
  thread_ = std::thread{[this, &sandbox] { serve(sandbox); }};
}

Publisher::~Publisher() {
  if (!thread_.joinable()) return;
  ::eventfd_write(stop_.get(), 1);
  thread_.join();
}

void Publisher::serve(const Sandbox& sandbox) {
  std::list<Bridge> bridges;
  for (;;) {
    std::vector<pollfd> watched{{.fd = stop_.get(), .events = POLLIN}};
    for (const Bridge& bridge : bridges) {
      watched.insert(watched.end(), {bridge.interest(0), bridge.interest(1)});
    }
    for (const Port& port : ports_) {
      const bool room = bridges.size() < most_bridges;
      watched.push_back({.fd = room ? port.listener.get() : -1, .events = POLLIN});
    }
    ::poll(watched.data(), watched.size(), -1);
    if (watched.front().revents != 0) break;

    auto next = watched.begin() + 1;
    for (Bridge& bridge : bridges) {
      for (const std::size_t side : {0, 1}) {
        if ((next++)->revents != 0) bridge.pump(side);
      }
    }
    bridges.remove_if([](const Bridge& bridge) { return bridge.ended(); });

    for (const Port& port : ports_) {
      if ((next++)->revents == 0) continue;
      os::Fd outside{::accept4(port.listener.get(), nullptr, nullptr, SOCK_CLOEXEC)};
      os::Fd inside = outside ? sandbox.dial(port.number) : os::Fd{};
      if (inside) bridges.emplace_back(std::move(outside), std::move(inside));
    }
  }

  // A server may answer and exit at once.
  for (Bridge& bridge : bridges) {
    while (bridge.pump(1)) {
    }
  }
}

}  // namespace tipstaff::sandbox
