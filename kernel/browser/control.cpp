#include "kernel/browser/control.hpp"

#include <algorithm>

namespace tipstaff::browser {

void Control::take(Instant now) {
  forget_lapsed(now);
  if (!held_since(now)) taken_ = now;
  held_until_ = now + hold_patience;
  awaited_until_ = {};
}

void Control::begin_login(Instant now) {
  login_ = true;
  awaited_until_ = now + login_patience;
}

void Control::note_input(Instant now) {
  forget_lapsed(now);
  // Whoever begins the login has come, and keeps the browser for as long as the console is there.
  if (login_) take(now);
  last_input_ = now;
  input_until_ = now + input_window;
}

void Control::renew(Instant now) {
  if (held_since(now)) held_until_ = now + hold_patience;
}

void Control::hand_back() {
  held_until_ = awaited_until_ = input_until_ = {};
  login_ = false;
}

std::optional<Instant> Control::held_since(Instant now) const {
  if (now >= held_until_) return std::nullopt;
  return taken_;
}

Instant Control::free_at() const {
  return std::max({held_until_, awaited_until_, input_until_});
}

void Control::forget_lapsed(Instant now) {
  if (!paused(now)) hand_back();
}

}  // namespace tipstaff::browser
