// The periods that the state machines go by. Changing one changes the rules version.
#pragma once

#include <chrono>

#include "schemas/scalars.hpp"

namespace tipstaff::timing {

/// How often the holder of a session renews it, and with it its lease.
constexpr Duration renewal = std::chrono::minutes{1};

/// A lease stays held this long after a renewal, so that a late one does not start it cooling.
constexpr Duration lease_held = std::chrono::seconds{90};
constexpr Duration lease_cooling = std::chrono::minutes{5};

/// A session that nobody renews can be resumed for this long.
constexpr Duration session_idle = std::chrono::hours{25};

/// An approval given at the last moment can still be spent for this long.
constexpr Duration spend_window = std::chrono::minutes{1};

/// How long an exec waits for its launcher to come back.
constexpr Duration reattach = std::chrono::minutes{2};

/// How long after an exec's deadline its launcher has to report that the command is gone.
constexpr Duration kill_report = std::chrono::seconds{30};

}  // namespace tipstaff::timing
