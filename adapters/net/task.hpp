// Coroutines for the loop's thread.
//
// Asio's own are cancelled by asking, and run on until they notice. These are cancelled by being
// destroyed, so a request whose client or consent has gone cannot take one more step.
//
// g++ 12 frees twice a temporary aggregate, a capturing lambda or the result of a conditional that
// is made inside a `co_await` expression. Name it first.
#pragma once

#include <array>
#include <coroutine>
#include <cstddef>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace tipstaff::io {
namespace detail {

struct Progress {
  struct WakeWaiter : std::suspend_always {
    template <class Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> ended) noexcept {
      const std::coroutine_handle<> waiter = ended.promise().waiter;
      return waiter ? waiter : std::noop_coroutine();
    }
  };

  std::suspend_always initial_suspend() noexcept { return {}; }
  WakeWaiter final_suspend() noexcept { return {}; }
  void unhandled_exception() { fault = std::current_exception(); }

  /// Runs the task until it first has to wait. True once it has ended.
  bool begin() {
    if (!std::exchange(begun, true)) self.resume();
    return self.done();
  }

  void rethrow() const {
    if (fault) std::rethrow_exception(fault);
  }

  std::coroutine_handle<> self;
  std::coroutine_handle<> waiter;
  std::exception_ptr fault;
  bool begun = false;
};

template <class Value>
struct Returns : Progress {
  void return_value(Value given) { value.emplace(std::move(given)); }

  std::optional<Value> value;
};

template <>
struct Returns<void> : Progress {
  void return_void() {}
};

}  // namespace detail

/// Starts when it is first awaited. Destroying it cancels it where it waits, and runs the
/// destructors of its locals. It must not be destroyed while it is running.
template <class Value = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returns<Value> {
    Task get_return_object() {
      this->self = std::coroutine_handle<promise_type>::from_promise(*this);
      return Task{*this};
    }
  };

  Task(Task&& other) noexcept : promise_{std::exchange(other.promise_, nullptr)} {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (promise_ != nullptr) promise_->self.destroy();
  }

  [[nodiscard]] bool done() const { return promise_->self.done(); }

  /// What it returned. Only once, and only when it is done.
  Value result() {
    promise_->rethrow();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it ended without a fault.
    if constexpr (!std::is_void_v<Value>) return std::move(*promise_->value);
  }

  auto operator co_await() {
    struct Awaiter {
      bool await_ready() { return task->promise_->begin(); }
      void await_suspend(std::coroutine_handle<> waiter) { task->promise_->waiter = waiter; }
      Value await_resume() { return task->result(); }

      Task* task;
    };
    return Awaiter{this};
  }

  [[nodiscard]] detail::Progress* progress() const { return promise_; }

 private:
  explicit Task(promise_type& promise) : promise_{&promise} {}

  promise_type* promise_;
};

namespace detail {

template <std::size_t count>
struct Race {
  explicit Race(std::array<Progress*, count> all) : runners{all} {}
  Race(const Race&) = delete;
  Race& operator=(const Race&) = delete;

  /// The runners may outlive a waiter that is cancelled, and must not wake it.
  ~Race() { await_suspend(nullptr); }

  bool await_ready() {
    for (Progress* runner : runners) {
      if (runner->begin()) return true;
    }
    return false;
  }

  void await_suspend(std::coroutine_handle<> waiter) {
    for (Progress* runner : runners) {
      runner->waiter = waiter;
    }
  }

  void await_resume() {
    await_suspend(nullptr);
    for (const Progress* runner : runners) {
      runner->rethrow();
    }
  }

  std::array<Progress*, count> runners;
};

}  // namespace detail

/// Starts the tasks in order and waits until one is done. The others carry on until they are
/// destroyed, and may be awaited again.
template <class... Values>
[[nodiscard]] detail::Race<sizeof...(Values)> first_of(Task<Values>&... tasks) {
  return detail::Race<sizeof...(Values)>{{tasks.progress()...}};
}

}  // namespace tipstaff::io
