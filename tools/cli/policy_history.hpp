// What the log says about agents and their policies.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "kernel/base/result.hpp"
#include "schemas/log.values.hpp"

namespace tipstaff::cli {

/// The one named, or else the one that `run` would use in the current folder.
AgentName chosen_agent(const std::optional<std::string>& name);

/// Every record so far, in order. A home that has no log starts no daemon.
Result<void> for_each_record(const std::function<void(const Record&)>& use);

/// What `policy apply` last gave the agent. Empty, the built-in policy, if it gave none.
Result<PolicySource> applied_policy(const AgentName& agent);

}  // namespace tipstaff::cli
