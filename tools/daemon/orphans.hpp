#pragma once

#include <string_view>

#include "actors/runtime.hpp"
#include "adapters/os/home.hpp"
#include "tools/daemon/children.hpp"

namespace tipstaff::daemon {

/// Has `tipstaff-docker` sweep when the daemon starts and when an exec loses its launcher, and
/// records what became of each container as the end of its exec.
class Orphans {
 public:
  Orphans(actors::Runtime& runtime, Children& children, os::Home home);
  Orphans(const Orphans&) = delete;
  Orphans& operator=(const Orphans&) = delete;
  /// Empties the warm pool.
  ~Orphans();

 private:
  void see(const Record& record);
  void sweep();
  void record_fate(std::string_view line);
  [[nodiscard]] bool any_detached() const;

  actors::Runtime& runtime_;
  Children& children_;
  os::Home home_;
  bool sweeping_ = false;
  actors::Subscription timer_;
  actors::Subscription following_;
};

}  // namespace tipstaff::daemon
