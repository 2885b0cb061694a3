// Keeps one container, from its making to its removal.
#pragma once

#include <optional>

#include "adapters/docker/engine.hpp"
#include "tools/docker/berth.hpp"

namespace tipstaff::keeper {

class Keeper {
 public:
  Keeper(docker::Engine engine, Berth berth)
      : engine_{std::move(engine)}, berth_{std::move(berth)} {}
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  /// Removes the container. If it cannot, the folder stays for a sweep.
  ~Keeper();

  /// Returns once the container's `tipstaff-init` has called.
  Result<void> start(Order order, const docker::Image& image);

  /// Hands the container to a launcher, and returns when that has no more use for it.
  void serve(const os::Fd& launcher);

  /// Readable when a container that runs no command has ended.
  [[nodiscard]] int ended() const { return output_->descriptor(); }

 private:
  Result<void> await_call(const os::Fd& listener);

  docker::Engine engine_;
  Berth berth_;
  std::optional<docker::Streams> output_;
  os::Fd channel_;
  bool launcher_died_ = false;
};

}  // namespace tipstaff::keeper
