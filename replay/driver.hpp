#pragma once

#include <functional>
#include <set>

#include "kernel/machine/history.hpp"

namespace tipstaff::replay {

/// Runs the state machines without actors or a clock. Every message is delivered at once, in the
/// order of sending, and every deadline is met exactly.
class Driver {
 public:
  using Sink = std::function<void(const Record&)>;

  /// `sink` sees each step as the record that a daemon would have written.
  explicit Driver(Sink sink, Instant now = {});

  /// Goes on from there.
  Driver(Sink sink, History start);

  /// Takes the input, and then all the messages that come of it.
  Reply submit(const Stream& stream, Input input);

  /// Moves the time forward, through the deadlines on the way.
  void advance_to(Instant when);

  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] Instant now() const { return now_; }

 private:
  struct Timer {
    Instant due;
    Stream stream;

    bool operator<(const Timer& other) const {
      return due != other.due ? due < other.due : StreamOrder{}(stream, other.stream);
    }
  };

  Reply take(Record record);

  Sink sink_;
  Instant now_;
  History history_;
  std::set<Timer> timers_;
};

}  // namespace tipstaff::replay
