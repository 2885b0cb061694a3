// What becomes of each command that an agent sends to the browser. What is not listed is refused.
#pragma once

#include <cstdint>
#include <optional>

#include "kernel/base/limits.hpp"
#include "kernel/browser/intent.hpp"

namespace tipstaff::browser {

/// The guard numbers its own commands from here downwards.
constexpr std::int64_t first_guard_id = -1'000'000;

/// What a command meets while a person controls the browser.
enum class InPause : std::uint8_t {
  refused,
  /// A driver sends it for its own bookkeeping, and would not recover from an error.
  delayed,
};

struct Handling {
  InPause in_pause = InPause::refused;
  /// What the gate must allow first.
  std::optional<Intent> intent;
  /// It gives the browser cookies, which may be a login.
  bool sets_cookies = false;
  /// The guard answers it: it is in the domain "Tipstaff".
  bool is_own = false;
};

/// The failure says why the command is refused. `to_browser` is whether it is addressed to the
/// browser as a whole, rather than to a tab, a frame or a worker.
Result<Handling> classify(const CdpMessage& command, bool to_browser, const Limits& limits = {});

/// Whether it evaluates only for a handle, as a driver does once for its helpers in each document.
bool asks_for_handle(const CdpMessage& command);

}  // namespace tipstaff::browser
