// Notices when a sandbox has run into the limits of its control group.
#pragma once

#include <cstdint>
#include <optional>

#include "adapters/sandbox/channel.hpp"

namespace tipstaff::init {

class LimitWatch {
 public:
  LimitWatch() = default;
  /// The group's memory.events (memory.oom_control in version 1) and its pids.events.
  LimitWatch(os::Fd memory, os::Fd pids);

  explicit operator bool() const { return memory_ || pids_; }

  /// The limit that was hit since the last call.
  std::optional<sandbox::Resource> check();

 private:
  os::Fd memory_;
  os::Fd pids_;
  std::uint64_t kills_ = 0;
  std::uint64_t refused_forks_ = 0;
};

}  // namespace tipstaff::init
