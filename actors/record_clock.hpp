#pragma once

#include <algorithm>

#include "actors/ports/loop.hpp"

namespace tipstaff::actors {

/// The time that goes into records: the wall clock, except that it never goes backwards.
///
/// Standing still after the wall clock was set back would keep approvals open for as long. It runs
/// on from where it was instead, a tenth slower, until the wall clock has caught up.
class RecordClock {
 public:
  explicit RecordClock(const Loop& loop) : loop_{loop} {}

  Instant now() {
    const Instant wall = loop_.now();
    if (wall < last_wall_) advance_to(last_);
    last_wall_ = wall;

    const Duration elapsed = wall - anchor_wall_;
    last_ = std::max({last_, wall, anchor_ + elapsed - elapsed / 10});
    return last_;
  }

  /// No later reading is before `time`.
  void advance_to(Instant time) {
    anchor_ = last_ = std::max(last_, time);
    anchor_wall_ = last_wall_ = loop_.now();
  }

 private:
  const Loop& loop_;
  Instant last_;
  Instant last_wall_;
  // The reading, and the wall clock, when they last parted.
  Instant anchor_;
  Instant anchor_wall_;
};

}  // namespace tipstaff::actors
