#include "adapters/rpc/entrance.hpp"

#include <kj/io.h>
#include <spdlog/spdlog.h>

#include "adapters/rpc/connection.hpp"

namespace tipstaff::rpc {

class Entrance final : kj::TaskSet::ErrorHandler {
 public:
  Entrance(Grounds& grounds, os::Fd socket, std::size_t seats,
           std::shared_ptr<capabilities::Door> door)
      : grounds_{grounds},
        door_{std::move(door)},
        strangers_{seats},
        listener_{
            grounds.io.lowLevelProvider->wrapListenSocketFd(kj::AutoCloseFd{socket.release()})} {
    accept_next();
  }

 private:
  void accept_next() {
    auto accepted = [this](kj::Own<kj::AsyncIoStream> stream) {
      // A timer fires only after the thread has looked at its other sockets.
      accept_after(0 * kj::SECONDS);
      tasks_.add(serve_connection(grounds_, strangers_,
                                  stream.downcast<kj::AsyncCapabilityStream>(), door_));
    };
    // Running out of descriptors passes, so it tries again.
    auto failed = [this](kj::Exception&& fault) {
      taskFailed(kj::mv(fault));
      accept_after(kj::SECONDS);
    };

    // kj keeps a reference to a function that is not moved into it.
    auto next = kj::evalNow([this] { return listener_->accept(); });
    tasks_.add(next.then(kj::mv(accepted), kj::mv(failed)));
  }

  void accept_after(kj::Duration pause) {
    kj::Timer& timer = grounds_.io.provider->getTimer();
    tasks_.add(timer.afterDelay(pause).then([this] { accept_next(); }));
  }

  void taskFailed(kj::Exception&& fault) override {
    spdlog::warn("api: {}", fault.getDescription().cStr());
  }

  Grounds& grounds_;
  std::shared_ptr<capabilities::Door> door_;
  os::WaitingRoom strangers_;
  kj::Own<kj::ConnectionReceiver> listener_;
  kj::TaskSet tasks_{*this};
};

std::shared_ptr<void> open_entrance(Grounds& grounds, os::Fd listener, std::size_t seats,
                                    std::shared_ptr<capabilities::Door> door) {
  return std::make_shared<Entrance>(grounds, std::move(listener), seats, std::move(door));
}

}  // namespace tipstaff::rpc
