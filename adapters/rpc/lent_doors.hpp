// The doors of the sandboxes that the daemon runs, whose sockets come from the loop's thread.
#pragma once

#include <kj/async.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "actors/capabilities/door.hpp"
#include "adapters/os/fd.hpp"
#include "adapters/rpc/site.hpp"

namespace tipstaff::rpc {

class LentDoors : public std::enable_shared_from_this<LentDoors> {
 public:
  /// From the loop's thread. It does not wait for the server's.
  actors::Subscription open(os::Fd listener, std::shared_ptr<capabilities::Door> door);

  /// On the server's thread. Dropping the promise, which never resolves, closes them all.
  kj::Promise<void> serve(Grounds& grounds);

 private:
  /// Without a door, it closes the one with that key.
  struct Change {
    std::uint64_t key = 0;
    os::Fd listener;
    std::shared_ptr<capabilities::Door> door;
  };
  using Entrances = std::map<std::uint64_t, std::shared_ptr<void>>;

  void send(Change change);
  kj::Promise<void> follow(Grounds& grounds, Entrances& entrances);

  std::uint64_t opened_ = 0;
  std::mutex mutex_;
  std::vector<Change> changes_;
  kj::Own<kj::CrossThreadPromiseFulfiller<void>> wake_;
};

}  // namespace tipstaff::rpc
