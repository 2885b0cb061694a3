// Who has the browser: the agent, or a person. It is a lock on shared input, so it lapses.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "schemas/scalars.hpp"

namespace tipstaff::browser {

inline constexpr std::string_view paused_message = "paused: a person is controlling the browser";

/// How long a person's last click or key keeps the agent out.
constexpr Duration input_window = std::chrono::seconds{30};
/// How long a hold outlasts the last sign of the console.
constexpr Duration hold_patience = std::chrono::seconds{10};
/// How long a requested login waits for the person to come to the console.
constexpr Duration login_patience = std::chrono::minutes{5};

class Control {
 public:
  void take(Instant now);
  void begin_login(Instant now);
  void note_input(Instant now);

  /// The console is still there. It revives nothing that has lapsed.
  void renew(Instant now);

  /// Ends the hold, the login and the window after the last input.
  void hand_back();

  [[nodiscard]] bool paused(Instant now) const { return now < free_at(); }
  [[nodiscard]] bool logging_in(Instant now) const { return login_ && paused(now); }
  [[nodiscard]] std::optional<Instant> held_since(Instant now) const;
  [[nodiscard]] std::optional<Instant> last_input() const { return last_input_; }

  /// When the agent may act again, unless the person does something first.
  [[nodiscard]] Instant free_at() const;

 private:
  void forget_lapsed(Instant now);

  Instant taken_;
  Instant held_until_;
  Instant awaited_until_;
  Instant input_until_;
  std::optional<Instant> last_input_;
  bool login_ = false;
};

}  // namespace tipstaff::browser
