// Faults that can be planted, to show that the checker would notice them.
#pragma once

#include <cstdint>

#include "kernel/machine/world.hpp"

namespace tipstaff::simulation {

enum class Fault : std::uint8_t {
  none,

  // In the kernel.
  withdrawal_approves,
  grant_covers_floor,
  revocation_ignored,
  grant_outlives_its_time,
  double_spend,
  digest_ignores_arguments,
  unknown_session_allowed,
  new_session_sheds_taint,
  private_leg_not_raised,
  hidden_state,

  // Around it.
  effect_before_record,
  sync_not_awaited,
  token_recorded,
  timers_lost_at_restart,
  messages_not_resent,
};

/// The real `step`, with a kernel fault planted in it.
Transition step_with(Fault fault, const World& world, const Stream& stream, const Input& input,
                     Instant now);

}  // namespace tipstaff::simulation
