#include "actors/scheduler.hpp"

#include <caf/resumable.hpp>

#include <utility>

namespace tipstaff::actors {

Scheduler::Scheduler(caf::actor_system& system, Loop& loop)
    : abstract_coordinator{system}, execution_unit{&system}, loop_{loop} {}

void Scheduler::when_idle(std::function<void()> work) {
  idle_work_.push_back(std::move(work));
  ask_for_turn();
}

void Scheduler::enqueue(caf::resumable* job) {
  jobs_.push_back(job);
  ask_for_turn();
}

void Scheduler::exec_later(caf::resumable* job) {
  enqueue(job);
}

void Scheduler::stop() {
  idle_work_.clear();
  stop_actors();
  while (!jobs_.empty()) {
    caf::resumable* job = jobs_.front();
    jobs_.pop_front();
    cleanup_and_release(job);
  }
}

void Scheduler::ask_for_turn() {
  if (std::exchange(has_turn_, true)) return;
  loop_.post([alive = std::weak_ptr{alive_}] {
    if (const auto self = alive.lock()) (*self)->take_turn();
  });
}

// One round of idle work a turn, so that a chain of replies cannot keep the loop from its sockets.
void Scheduler::take_turn() {
  run_jobs();
  for (const auto& work : std::exchange(idle_work_, {}))
    work();
  run_jobs();

  has_turn_ = false;
  if (!idle_work_.empty()) ask_for_turn();
}

void Scheduler::run_jobs() {
  while (!jobs_.empty()) {
    caf::resumable* job = jobs_.front();
    jobs_.pop_front();
    if (job->resume(this, max_throughput()) == caf::resumable::resume_later) {
      jobs_.push_back(job);
    } else {
      intrusive_ptr_release(job);
    }
  }
}

}  // namespace tipstaff::actors
