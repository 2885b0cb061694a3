#include "tools/cli/demo/origin.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "adapters/rpc/socket.hpp"

namespace tipstaff::cli::demo {

Origin::Origin(os::Fd listener) : listener_{std::move(listener)} {
  thread_ = std::thread{[this] {
    while (true) {
      const os::Fd client{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
      if (!client && errno != EINTR) return;
      if (client) answer(client);
    }
  }};
}

Origin::~Origin() {
  ::shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

std::uint16_t Origin::port() const {
  return rpc::port_of(listener_);
}

std::vector<std::string> Origin::requests() const {
  const std::scoped_lock lock{mutex_};
  return requests_;
}

void Origin::answer(const os::Fd& client) {
  const timeval patience{.tv_sec = 5};
  ::setsockopt(client.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  std::string head;
  std::array<char, 4096> buffer;
  const auto receive = [&] { return ::recv(client.get(), buffer.data(), buffer.size(), 0); };
  while (head.find("\r\n\r\n") == std::string::npos) {
    const ssize_t count = receive();
    if (count <= 0) return;
    head.append(buffer.data(), static_cast<std::size_t>(count));
  }
  {
    const std::scoped_lock lock{mutex_};
    requests_.push_back(head.substr(0, head.find(" HTTP/")));
  }

  const std::string_view body = head.starts_with("GET") ? "Welcome to the guide.\n" : "Deployed.\n";
  const std::string response = fmt::format(
      "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}", body.size(), body);
  ::send(client.get(), response.data(), response.size(), MSG_NOSIGNAL);

  // Closing with a body unread would reset the connection under the response.
  ::shutdown(client.get(), SHUT_WR);
  while (receive() > 0) {
  }
}

}  // namespace tipstaff::cli::demo
