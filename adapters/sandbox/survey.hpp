// Gathers the facts about this host that a mount plan is made from.
#pragma once

#include "adapters/sandbox/mount_plan.hpp"
#include "adapters/sandbox/spec.hpp"

namespace tipstaff::sandbox {

Layout survey_host(const Spec& spec);

}  // namespace tipstaff::sandbox
