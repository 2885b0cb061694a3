#pragma once

#include <functional>
#include <memory>

#include "schemas/scalars.hpp"

namespace tipstaff::actors {

/// Keeps a timer, a watch or a service going. Dropping it, on the loop's thread, ends that.
using Subscription = std::shared_ptr<void>;

/// The one thread on which all actors, and the adapters that call them, run.
class Loop {
 public:
  virtual ~Loop() = default;

  /// Runs `work` on the loop, after what is ready now. Any thread may call this one.
  virtual void post(std::function<void()> work) = 0;

  /// Runs `work` once, when `now()` has reached `when`.
  [[nodiscard]] virtual Subscription at(Instant when, std::function<void()> work) = 0;

  /// The wall clock, which may jump either way.
  [[nodiscard]] virtual Instant now() const = 0;
};

}  // namespace tipstaff::actors
