#include "adapters/rpc/lent_doors.hpp"

#include <utility>

#include "adapters/rpc/entrance.hpp"

namespace tipstaff::rpc {

actors::Subscription LentDoors::open(os::Fd listener, std::shared_ptr<capabilities::Door> door) {
  const std::uint64_t key = ++opened_;
  send({key, std::move(listener), std::move(door)});
  return {nullptr, [self = shared_from_this(), key](void* /*none*/) { self->send({key}); }};
}

kj::Promise<void> LentDoors::serve(Grounds& grounds) {
  auto entrances = kj::heap<Entrances>();
  auto following = follow(grounds, *entrances);
  return following.attach(kj::mv(entrances));
}

void LentDoors::send(Change change) {
  const std::scoped_lock lock{mutex_};
  changes_.push_back(std::move(change));
  if (wake_.get() != nullptr) std::exchange(wake_, nullptr)->fulfill();
}

kj::Promise<void> LentDoors::follow(Grounds& grounds, Entrances& entrances) {
  auto [woken, wake] = kj::newPromiseAndCrossThreadFulfiller<void>();
  std::vector<Change> changes;
  {
    const std::scoped_lock lock{mutex_};
    changes.swap(changes_);
    wake_ = kj::mv(wake);
  }

  for (auto& [key, listener, door] : changes) {
    if (door) {
      entrances[key] = open_entrance(grounds, std::move(listener), sandbox_door_seats, door);
    } else {
      entrances.erase(key);
    }
  }
  return woken.then([this, &grounds, &entrances] { return follow(grounds, entrances); });
}

}  // namespace tipstaff::rpc
