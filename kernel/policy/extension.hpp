// What approved skills add to a policy.
#pragma once

#include <memory>
#include <span>

#include "kernel/policy/policy.hpp"

namespace tipstaff::policy {

/// The policy with the skills' secrets, and with their domains allowed where no rule matches.
std::shared_ptr<const Policy> extended(const Policy& policy,
                                       std::span<const SkillSetup* const> skills);

}  // namespace tipstaff::policy
