#include "adapters/net/wait.hpp"

#include <spdlog/spdlog.h>

namespace tipstaff::io {

Task<> sleep(actors::Loop& loop, Duration duration) {
  Signal due;
  const actors::Subscription alarm = loop.at(loop.now() + duration, [&due] { due.raise(); });
  co_await due.wait();
}

Task<> yield(actors::Loop& loop) {
  const auto turn = std::make_shared<Signal>();
  loop.post([turn] { turn->raise(); });
  co_await turn->wait();
}

/// A coroutine that frees itself when it ends.
struct Tasks::Detached {
  struct promise_type : Entry {
    Detached get_return_object() {
      frame = std::coroutine_handle<promise_type>::from_promise(*this);
      return {this};
    }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };

  Entry* entry;
};

Tasks::~Tasks() {
  while (!running_.empty()) {
    running_.back().frame.destroy();
  }
}

void Tasks::spawn(Task<> task) {
  Entry* entry = supervise(std::move(task)).entry;
  running_.push_back(*entry);
  ++size_;
  entry->frame.resume();
}

Tasks::Detached Tasks::supervise(Task<> task) {
  try {
    co_await task;
  } catch (const std::exception& fault) {
    spdlog::error("a connection was closed after a fault: {}", fault.what());
  }
  --size_;
}

}  // namespace tipstaff::io
