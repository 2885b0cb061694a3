#include "adapters/rpc/server.hpp"

#include <kj/io.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include <array>
#include <limits>
#include <thread>

#include "adapters/os/files.hpp"
#include "adapters/rpc/connection.hpp"
#include "adapters/rpc/socket.hpp"

namespace tipstaff::rpc {
namespace {

/// Accepts and serves the clients of one listening socket, on the server's thread.
class Entrance final : kj::TaskSet::ErrorHandler {
 public:
  Entrance(kj::AsyncIoContext& io, os::Fd socket, std::size_t limit, actors::Loop& loop,
           std::shared_ptr<capabilities::Door> door)
      : timer_{io.provider->getTimer()},
        listener_{io.lowLevelProvider->wrapListenSocketFd(kj::AutoCloseFd{socket.release()})},
        limit_{limit},
        loop_{loop},
        door_{std::move(door)} {
    accept_next();
  }

 private:
  void accept_next() {
    auto accepted = [this](kj::Own<kj::AsyncIoStream> stream) {
      accept_next();
      if (open_ >= limit_) return spdlog::warn("api: closed a connection over limits.connections");

      ++open_;
      auto sockets = stream.downcast<kj::AsyncCapabilityStream>();
      tasks_.add(serve_connection(kj::mv(sockets), timer_, loop_, door_).attach(kj::defer([this] {
        --open_;
      })));
    };
    // Running out of descriptors passes, so it tries again.
    auto failed = [this](kj::Exception&& fault) {
      taskFailed(kj::mv(fault));
      tasks_.add(timer_.afterDelay(kj::SECONDS).then([this] { accept_next(); }));
    };
    // kj keeps a reference to a function that is not moved into it.
    tasks_.add(
        kj::evalNow([this] { return listener_->accept(); }).then(kj::mv(accepted), kj::mv(failed)));
  }

  void taskFailed(kj::Exception&& fault) override {
    spdlog::warn("api: {}", fault.getDescription().cStr());
  }

  kj::Timer& timer_;
  kj::Own<kj::ConnectionReceiver> listener_;
  std::size_t limit_;
  std::size_t open_ = 0;
  actors::Loop& loop_;
  std::shared_ptr<capabilities::Door> door_;
  kj::TaskSet tasks_{*this};
};

struct ServerSockets {
  os::Fd local;
  os::Fd tcp;
  /// Reaches its end when the server is to stop.
  os::Fd lifeline;
};

void run_server(ServerSockets sockets, std::size_t tcp_limit, actors::Loop& loop,
                const std::shared_ptr<capabilities::Door>& door) {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  const Entrance local{io, std::move(sockets.local), unlimited, loop, door};
  const Entrance tcp{io, std::move(sockets.tcp), tcp_limit, loop, door};

  auto lifeline = io.lowLevelProvider->wrapInputFd(kj::AutoCloseFd{sockets.lifeline.release()});
  lifeline->readAllBytes().wait(io.waitScope);
}

class ServerThread final : public Server {
 public:
  ServerThread(std::filesystem::path socket, std::uint16_t port, os::Fd lifeline,
               std::thread thread)
      : socket_{std::move(socket)},
        port_{port},
        lifeline_{std::move(lifeline)},
        thread_{std::move(thread)} {}

  ~ServerThread() override {
    ::unlink(socket_.c_str());
    ::shutdown(lifeline_.get(), SHUT_WR);
    thread_.join();
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

 private:
  std::filesystem::path socket_;
  std::uint16_t port_;
  os::Fd lifeline_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Server>> Server::start(actors::Loop& loop,
                                              std::shared_ptr<capabilities::Door> door,
                                              const ServerOptions& options) {
  auto tcp = listen_loopback(options.port);
  if (!tcp) return failure(tcp.error());
  auto local = listen_unix(options.socket);
  if (!local) return failure(local.error());

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return os::system_failure("cannot start the API");
  }
  os::Fd lifeline{ends[0]};

  const std::uint16_t port = port_of(*tcp);
  std::thread thread{run_server, ServerSockets{std::move(*local), std::move(*tcp), os::Fd{ends[1]}},
                     options.connections, std::ref(loop), std::move(door)};
  return std::make_unique<ServerThread>(options.socket, port, std::move(lifeline),
                                        std::move(thread));
}

}  // namespace tipstaff::rpc
