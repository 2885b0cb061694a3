#include "adapters/rpc/socket.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <string>

#include "adapters/os/files.hpp"
#include "kernel/net/host.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::rpc {
namespace {

/// Calls `bind` or `connect` for the path, going through its folder's descriptor when it is long.
bool reach(const os::Fd& socket, const std::filesystem::path& path,
           int (*operation)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path.string();
  os::Fd folder;
  if (name.size() >= sizeof address.sun_path) {
    folder.reset(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return false;
    name = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
  }
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  return operation(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Result<os::Fd> connect_unix(const std::filesystem::path& path) {
  os::Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (socket && reach(socket, path, ::connect)) return socket;
  if (errno == ENOENT || errno == ECONNREFUSED) return os::Fd{};
  return os::system_failure("cannot connect to " + path.string());
}

Result<os::Fd> listen_unix(const std::filesystem::path& path) {
  ::unlink(path.c_str());
  os::Fd socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (socket && reach(socket, path, ::bind) && ::listen(socket.get(), SOMAXCONN) == 0) {
    return socket;
  }
  return os::system_failure("cannot listen on " + path.string());
}

Result<os::Fd> listen_loopback(std::uint16_t port) {
  const sockaddr_in address = loopback(port);
  const int on = 1;

  // Accepted sockets inherit TCP_NODELAY.
  os::Fd socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (socket && ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
      ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      ::listen(socket.get(), SOMAXCONN) == 0) {
    return socket;
  }
  return os::system_failure(fmt::format("cannot listen on 127.0.0.1:{}", port));
}

Result<os::Fd> connect_loopback(std::string_view address) {
  const auto endpoint = net::parse_endpoint(address, std::nullopt);
  if (!endpoint || endpoint->host.text != "127.0.0.1") {
    return failure("the API's address is 127.0.0.1:PORT, not " + text::quote(address));
  }

  const sockaddr_in target = loopback(endpoint->port);
  const int on = 1;
  os::Fd socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (socket && ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
      ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0) {
    return socket;
  }
  if (errno == ECONNREFUSED) return os::Fd{};
  return os::system_failure(fmt::format("cannot connect to {}", address));
}

bool is_tcp_listener(const os::Fd& socket) {
  const auto option = [&](int name) {
    int value = 0;
    socklen_t size = sizeof value;
    ::getsockopt(socket.get(), SOL_SOCKET, name, &value, &size);
    return value;
  };
  return option(SO_PROTOCOL) == IPPROTO_TCP && option(SO_ACCEPTCONN) != 0;
}

std::uint16_t port_of(const os::Fd& socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

}  // namespace tipstaff::rpc
