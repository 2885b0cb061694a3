#include "adapters/rpc/server.hpp"

#include <kj/io.h>
#include <sys/socket.h>

#include <array>
#include <thread>

#include "adapters/os/files.hpp"
#include "adapters/os/waiting_room.hpp"
#include "adapters/rpc/entrance.hpp"
#include "adapters/rpc/lent_doors.hpp"
#include "adapters/rpc/socket.hpp"

namespace tipstaff::rpc {
namespace {

struct ServerSockets {
  os::Fd local;
  os::Fd tcp;
  /// Reaches its end when the server is to stop.
  os::Fd lifeline;
};

void run_server(ServerSockets sockets, const Limits& limits, actors::Loop& loop,
                const std::shared_ptr<capabilities::Door>& door,
                const std::shared_ptr<LentDoors>& lent) {
  kj::AsyncIoContext io = kj::setupAsyncIo();
  Grounds grounds{.loop = loop, .io = io, .quotas = Quotas{limits}};

  constexpr std::size_t seats = os::WaitingRoom::usual_seats;
  const auto local = open_entrance(grounds, std::move(sockets.local), seats, door);
  const auto tcp = open_entrance(grounds, std::move(sockets.tcp), seats, door);

  auto lifeline = io.lowLevelProvider->wrapInputFd(kj::AutoCloseFd{sockets.lifeline.release()});
  lifeline->readAllBytes().ignoreResult().exclusiveJoin(lent->serve(grounds)).wait(io.waitScope);
}

class ServerThread final : public Server {
 public:
  ServerThread(std::filesystem::path socket, std::uint16_t port, os::Fd lifeline,
               std::shared_ptr<LentDoors> lent, std::thread thread)
      : socket_{std::move(socket)},
        port_{port},
        lifeline_{std::move(lifeline)},
        lent_{std::move(lent)},
        thread_{std::move(thread)} {}

  ~ServerThread() override {
    ::unlink(socket_.c_str());
    ::shutdown(lifeline_.get(), SHUT_WR);
    thread_.join();
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  actors::Subscription open_door(os::Fd listener,
                                 std::shared_ptr<capabilities::Door> door) override {
    return lent_->open(std::move(listener), std::move(door));
  }

 private:
  std::filesystem::path socket_;
  std::uint16_t port_;
  os::Fd lifeline_;
  std::shared_ptr<LentDoors> lent_;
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

  const auto lent = std::make_shared<LentDoors>();
  const std::uint16_t port = port_of(*tcp);
  std::thread thread{
      run_server,      ServerSockets{std::move(*local), std::move(*tcp), os::Fd{ends[1]}},
      options.limits,  std::ref(loop),
      std::move(door), lent};
  return std::make_unique<ServerThread>(options.socket, port, std::move(lifeline), lent,
                                        std::move(thread));
}

}  // namespace tipstaff::rpc
