// Which sandboxes a policy offers to a session. A person may ask for any.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernel/policy/policy.hpp"

namespace tipstaff::policy {

/// As Docker writes one: `[registry/]name[:tag][@digest]`.
Result<std::string> parse_image_name(std::string_view text);

/// With ":latest" where it has neither tag nor digest.
std::string full_image_name(std::string_view image);

/// What the command asks for and the policy does not offer, such as "the image dev:1".
std::optional<std::string> not_offered(const SandboxRules& rules, const Command& command);

}  // namespace tipstaff::policy
