#include "tools/docker/spare.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <chrono>

#include "adapters/os/files.hpp"
#include "adapters/sandbox/container_folder.hpp"

namespace tipstaff::keeper {
namespace {

constexpr std::ptrdiff_t most_spares = 16;
constexpr std::chrono::minutes longest_wait{5};
constexpr int pool_patrol_ms = 500;

}  // namespace

Spare::Spare(sandbox::Path path, os::Fd listener)
    : path_{std::move(path)},
      listener_{std::move(listener)},
      version_{sandbox::version_of(path_)} {}

std::optional<Spare> Spare::enlist(const sandbox::Path& home, const std::string& name) {
  const sandbox::Path pool = home / sandbox::spares_folder;
  std::error_code unreadable;
  if (!os::make_private_folder(pool) ||
      std::distance(std::filesystem::directory_iterator{pool, unreadable}, {}) >= most_spares) {
    return std::nullopt;
  }

  const os::Fd folder{::open(pool.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
  const sockaddr_un address = sandbox::socket_in(folder, name);
  os::Fd listener{::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    return std::nullopt;
  }
  return Spare{pool / name, std::move(listener)};
}

os::Fd Spare::await_launcher(int ended) {
  os::Fd launcher;
  const auto until = std::chrono::steady_clock::now() + longest_wait;
  while (!launcher && is_listed() && std::chrono::steady_clock::now() < until) {
    std::array<pollfd, 2> watched{
        {{.fd = listener_.get(), .events = POLLIN}, {.fd = ended, .events = POLLIN}}};
    ::poll(watched.data(), watched.size(), pool_patrol_ms);
    if (watched[1].revents != 0) break;
    if (watched[0].revents != 0) launcher.reset(::accept4(listener_.get(), nullptr, nullptr, 0));
  }
  withdraw();
  return launcher;
}

bool Spare::is_listed() const {
  return version_ && sandbox::version_of(path_) == version_;
}

/// Whoever else has queued is hung up on, and makes a container of its own.
void Spare::withdraw() {
  if (listener_ && is_listed()) ::unlink(path_.c_str());
  listener_.reset();
}

}  // namespace tipstaff::keeper
