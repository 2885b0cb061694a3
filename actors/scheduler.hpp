// Runs CAF's actors on the loop's thread. A verdict then costs no thread switch, and an idle daemon
// has no worker that polls.
#pragma once

#include <caf/detail/test_actor_clock.hpp>
#include <caf/execution_unit.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "actors/ports/loop.hpp"

namespace tipstaff::actors {

class Scheduler final : public caf::scheduler::abstract_coordinator, private caf::execution_unit {
 public:
  Scheduler(caf::actor_system& system, Loop& loop);

  /// Runs `work` once no actor has anything left to do.
  void when_idle(std::function<void()> work);

 private:
  void enqueue(caf::resumable* job) override;
  void exec_later(caf::resumable* job) override;
  void stop() override;
  caf::actor_clock& clock() noexcept override { return unused_clock_; }

  void ask_for_turn();
  void take_turn();
  void run_jobs();

  Loop& loop_;
  std::deque<caf::resumable*> jobs_;
  std::vector<std::function<void()>> idle_work_;
  bool has_turn_ = false;
  std::shared_ptr<Scheduler*> alive_ = std::make_shared<Scheduler*>(this);
  // Deadlines use the loop's timers, which can be cancelled and follow the wall clock.
  caf::detail::test_actor_clock unused_clock_;
};

}  // namespace tipstaff::actors
