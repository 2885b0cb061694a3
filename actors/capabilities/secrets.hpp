#pragma once

#include <vector>

#include "actors/capabilities/services.hpp"

namespace tipstaff::capabilities {

/// A variable for each secret that the policy gives, whether or not it is set yet.
std::vector<api::Variable> placeholders_under(const Services& services,
                                              const policy::Policy& policy);

}  // namespace tipstaff::capabilities
