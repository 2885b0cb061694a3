// What the log says about agents and their policies.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "kernel/base/result.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::cli {

/// The one named, or else the one that `run` would use in the current folder.
AgentName chosen_agent(const std::optional<std::string>& name);

/// Every record in the log, in order. A home that has no log starts no daemon.
Result<void> for_each_record(const std::function<void(const Record&)>& use);

/// What `policy apply` last gave the agent. Empty, the built-in policy, if it gave none.
Result<PolicySource> applied_policy(const AgentName& agent);

/// The first record from `seq` on that the log still holds. It says on stderr what that leaves out.
std::uint64_t skip_archived(const api::Status& status, std::uint64_t seq);

}  // namespace tipstaff::cli
