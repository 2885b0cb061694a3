// Gathers the facts about this host that a mount plan is made from.
#pragma once

#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

/// Starts on the facts that take longest, for a caller that has yet to settle the spec's folders.
void begin_survey(Spec& spec);

Layout survey_host(const Spec& spec);

}  // namespace tipstaff::sandbox
