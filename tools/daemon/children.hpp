#pragma once

#include <functional>
#include <map>

#include "adapters/net/loop.hpp"
#include "adapters/os/spawn.hpp"

namespace tipstaff::daemon {

/// Starts programs and hears of their end on the loop.
class Children {
 public:
  explicit Children(io::Loop& loop);
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;

  /// `ended` gets the status as a shell reports it.
  Result<pid_t> start(os::Program program, std::function<void(int)> ended);

  /// Lets those that run carry on unheard, and drops what waited for them.
  void abandon() { running_.clear(); }

 private:
  void reap();

  std::map<pid_t, std::function<void(int)>> running_;
  actors::Subscription signals_;
};

}  // namespace tipstaff::daemon
