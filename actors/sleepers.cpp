#include "actors/sleepers.hpp"

namespace tipstaff::actors {
namespace {

/// After a long stop all may be due at once, and the loop has other work.
constexpr int most_woken_in_a_turn = 128;

}  // namespace

void Sleepers::add(Instant deadline, const Stream& stream) {
  const auto entry = sleepers_.emplace(deadline, &stream).first;
  if (entry == sleepers_.begin()) set_alarm();
}

void Sleepers::remove(Instant deadline, const Stream& stream) {
  sleepers_.erase({deadline, &stream});
  if (sleepers_.empty()) alarm_.reset();
}

void Sleepers::clear() {
  sleepers_.clear();
  alarm_.reset();
}

// Recorded time may be ahead of the wall clock, so only the distance carries over.
void Sleepers::set_alarm() {
  const Duration wait = sleepers_.begin()->first - clock_.now();
  alarm_ = loop_.at(loop_.now() + wait, [this] { ring(); });
}

void Sleepers::ring() {
  const Instant now = clock_.now();
  for (int woken = 0; woken < most_woken_in_a_turn; ++woken) {
    if (sleepers_.empty() || sleepers_.begin()->first > now) break;
    wake_(*sleepers_.extract(sleepers_.begin()).value().second);
  }
  if (!sleepers_.empty()) set_alarm();
}

}  // namespace tipstaff::actors
