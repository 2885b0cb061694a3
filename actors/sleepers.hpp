#pragma once

#include <functional>
#include <set>
#include <utility>

#include "actors/record_clock.hpp"
#include "kernel/machine/stream.hpp"

namespace tipstaff::actors {

/// The deadlines of streams that have no actor just now. They share one timer, so that a question
/// which waits for days costs little more than its state.
class Sleepers {
 public:
  /// `wake` is given each stream once its deadline has come, and the stream is then forgotten.
  Sleepers(Loop& loop, RecordClock& clock, std::function<void(const Stream&)> wake)
      : loop_{loop}, clock_{clock}, wake_{std::move(wake)} {}

  /// It keeps the reference, until the stream is woken or removed.
  void add(Instant deadline, const Stream& stream);
  void remove(Instant deadline, const Stream& stream);
  void clear();

 private:
  using Sleeper = std::pair<Instant, const Stream*>;

  struct Earlier {
    bool operator()(const Sleeper& left, const Sleeper& right) const {
      if (left.first != right.first) return left.first < right.first;
      return StreamOrder{}(*left.second, *right.second);
    }
  };

  void set_alarm();
  void ring();

  Loop& loop_;
  RecordClock& clock_;
  std::function<void(const Stream&)> wake_;
  std::set<Sleeper, Earlier> sleepers_;
  Subscription alarm_;
};

}  // namespace tipstaff::actors
