// What a task can wait for, besides a socket.
#pragma once

#include <coroutine>
#include <memory>
#include <optional>
#include <utility>

#include <boost/intrusive/list.hpp>

#include "actors/ports/loop.hpp"
#include "adapters/net/task.hpp"

namespace tipstaff::io {

/// A hook that takes its owner out of its list when the owner is destroyed.
using Link =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <class Member>
using Chain = boost::intrusive::list<Member, boost::intrusive::constant_time_size<false>>;

/// Wakes the tasks that wait on it at that moment. It remembers nothing.
class Signal {
 public:
  class Wait : public Link {
   public:
    explicit Wait(Signal& signal) : signal_{&signal} {}

    [[nodiscard]] bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> task) {
      task_ = task;
      signal_->waiting_.push_back(*this);
    }
    void await_resume() const {}

   private:
    friend Signal;

    Signal* signal_;
    std::coroutine_handle<> task_;
  };

  [[nodiscard]] Wait wait() { return Wait{*this}; }

  /// Runs them before it returns, and they may destroy the signal or any other task. So call it
  /// from a handler of the loop, never from a task.
  void raise() {
    Chain<Wait> woken;
    woken.swap(waiting_);
    while (!woken.empty()) {
      const std::coroutine_handle<> task = woken.front().task_;
      woken.pop_front();
      task.resume();
    }
  }

 private:
  Chain<Wait> waiting_;
};

/// Carries one value from a callback to a task. The callback may outlive the task.
///
///     io::Pending<Reply> reply;
///     runtime.submit(stream, input, reply.setter());
///     use(co_await reply.get());
template <class Value>
class Pending {
 public:
  /// To be called from a handler of the loop. Calls after the first do nothing.
  [[nodiscard]] auto setter() const {
    return [slot = slot_](Value value) {
      if (slot->value) return;

      // The task may drop whatever owns this callback.
      const auto kept = slot;  // NOLINT(performance-unnecessary-copy-initialization)
      kept->value = std::move(value);
      kept->filled.raise();
    };
  }

  Task<Value> get() {
    while (!slot_->value) {
      co_await slot_->filled.wait();
    }
    co_return *slot_->value;
  }

 private:
  struct Slot {
    std::optional<Value> value;
    Signal filled;
  };

  std::shared_ptr<Slot> slot_ = std::make_shared<Slot>();
};

Task<> sleep(actors::Loop& loop, Duration duration);

/// Lets everything else that is ready run first.
Task<> yield(actors::Loop& loop);

/// What the task returns, or nothing if it takes too long, in which case it is cancelled.
template <class Value>
Task<std::optional<Value>> within(actors::Loop& loop, Duration limit, Task<Value> task) {
  Task<Value> work = std::move(task);
  Task<> timer = sleep(loop, limit);
  co_await first_of(work, timer);
  if (!work.done()) co_return std::nullopt;
  co_return work.result();
}

/// Owns tasks that nobody awaits, and cancels those that are left when it is destroyed.
class Tasks {
 public:
  Tasks() = default;
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;
  ~Tasks();

  /// Starts it now. An exception ends that task alone, and goes to the daemon's output.
  void spawn(Task<> task);

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Entry : Link {
    std::coroutine_handle<> frame;
  };
  struct Detached;

  Detached supervise(Task<> task);

  Chain<Entry> running_;
  std::size_t size_ = 0;
};

}  // namespace tipstaff::io
