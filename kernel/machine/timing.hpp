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

/// A delegate whose holder has gone gives up its slot after this long.
constexpr Duration delegate_idle = std::chrono::minutes{3};

/// An approval given at the last moment can still be spent for this long.
constexpr Duration spend_window = std::chrono::minutes{1};
constexpr Duration parked_spend_window = std::chrono::hours{1};

/// No grant lasts longer, whatever its scope.
constexpr Duration longest_grant = std::chrono::hours{24};

/// How long a skill's setup request, and each request for its credentials, stays open.
constexpr Duration skill_question = std::chrono::days{7};

/// How long a user's message can pass the floor that it names.
constexpr Duration consent = std::chrono::minutes{10};

/// How long the outcome of a parked question waits for its harness, at least.
constexpr Duration resume_notice = std::chrono::hours{24};

/// How long a task's count of resumes is remembered after the last one.
constexpr Duration task_memory = std::chrono::days{30};

/// How long an exec waits for its launcher to come back.
constexpr Duration reattach = std::chrono::minutes{2};

/// How long after an exec's deadline its launcher has to report that the command is gone.
constexpr Duration kill_report = std::chrono::seconds{30};

}  // namespace tipstaff::timing
