#pragma once

#include <memory>
#include <utility>

#include "adapters/net/wait.hpp"

namespace tipstaff::cdp {

/// A signal that a task may raise: those that wait are woken on a later turn of the loop.
class Bell {
 public:
  explicit Bell(actors::Loop& loop) : loop_{loop} {}

  [[nodiscard]] io::Signal::Wait wait() { return state_->signal.wait(); }

  void ring() {
    if (std::exchange(state_->due, true)) return;
    loop_.post([state = state_] {
      state->due = false;
      state->signal.raise();
    });
  }

 private:
  struct State {
    io::Signal signal;
    bool due = false;
  };

  actors::Loop& loop_;
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Whether `holds` came true in time. It is tried again at each ring.
template <class Condition>
io::Task<bool> until(actors::Loop& loop, Bell& bell, Duration patience, Condition holds) {
  io::Task<> timer = io::sleep(loop, patience);
  while (!holds()) {
    io::Task<> rung = [](Bell& awaited) -> io::Task<> { co_await awaited.wait(); }(bell);
    co_await io::first_of(rung, timer);
    if (timer.done()) co_return holds();
  }
  co_return true;
}

}  // namespace tipstaff::cdp
