#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/machine/history.hpp"

namespace tipstaff::test {

/// The real state machines, with a log, a clock and message delivery that a scenario controls.
class Stage {
 public:
  /// Gives an input from outside, and delivers every message that follows from it.
  void submit(const Stream& to, const Input& input);

  /// Lets time pass, with each timer firing when it is due.
  void wait(Duration duration);

  /// Lets time pass while no timer fires.
  void skip(Duration duration) { now_ += duration; }

  /// Keeps messages to one kind of machine back, to stage a race.
  void pause(Machine machine) { paused_.insert(machine); }
  void resume();

  /// Forgets everything but the encoded log, and recovers from that as the daemon does.
  void restart();

  [[nodiscard]] const World& world() const { return history_.world; }
  [[nodiscard]] Instant now() const { return now_; }

  /// The records since the last call.
  std::vector<Record> take_records();

 private:
  void take_step(const Stream& to, const Input& input, std::optional<Cause> cause);
  void deliver();

  History history_;
  std::vector<std::string> log_;
  std::vector<Record> fresh_;
  std::set<Machine> paused_;
  Instant now_ = Instant{} + std::chrono::days{20'000};
};

}  // namespace tipstaff::test
