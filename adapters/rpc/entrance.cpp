#include "adapters/rpc/entrance.hpp"

#include <kj/io.h>
#include <spdlog/spdlog.h>

#include "adapters/rpc/connection.hpp"

namespace tipstaff::rpc {

class Entrance final : kj::TaskSet::ErrorHandler {
 public:
  Entrance(Site& site, os::Fd socket, std::size_t limit, std::shared_ptr<capabilities::Door> door)
      : site_{site},
        door_{std::move(door)},
        limit_{limit},
        listener_{site.io.lowLevelProvider->wrapListenSocketFd(kj::AutoCloseFd{socket.release()})} {
    accept_next();
  }

 private:
  void accept_next() {
    auto accepted = [this](kj::Own<kj::AsyncIoStream> stream) {
      accept_next();
      serve(stream.downcast<kj::AsyncCapabilityStream>());
    };
    // Running out of descriptors passes, so it tries again.
    auto failed = [this](kj::Exception&& fault) {
      taskFailed(kj::mv(fault));
      kj::Timer& timer = site_.io.provider->getTimer();
      tasks_.add(timer.afterDelay(kj::SECONDS).then([this] { accept_next(); }));
    };

    // kj keeps a reference to a function that is not moved into it.
    auto next = kj::evalNow([this] { return listener_->accept(); });
    tasks_.add(next.then(kj::mv(accepted), kj::mv(failed)));
  }

  void serve(kj::Own<kj::AsyncCapabilityStream> stream) {
    if (open_ >= limit_)
      return spdlog::warn("api: closed a connection beyond the limit of {}", limit_);

    auto served = serve_connection(site_, kj::mv(stream), door_);
    ++open_;
    tasks_.add(served.attach(kj::defer([this] { --open_; })));
  }

  void taskFailed(kj::Exception&& fault) override {
    spdlog::warn("api: {}", fault.getDescription().cStr());
  }

  Site& site_;
  std::shared_ptr<capabilities::Door> door_;
  std::size_t limit_;
  std::size_t open_ = 0;
  kj::Own<kj::ConnectionReceiver> listener_;
  kj::TaskSet tasks_{*this};
};

std::shared_ptr<void> open_entrance(Site& site, os::Fd listener, std::size_t limit,
                                    std::shared_ptr<capabilities::Door> door) {
  return std::make_shared<Entrance>(site, std::move(listener), limit, std::move(door));
}

}  // namespace tipstaff::rpc
