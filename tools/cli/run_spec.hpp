// The sandbox and the invocation that a recorded launch calls for.
#pragma once

#include "adapters/sandbox/providers.hpp"
#include "tools/cli/run_request.hpp"

namespace tipstaff::cli {

struct RunPlan {
  const sandbox::Provider* provider = nullptr;
  sandbox::Spec spec;
  sandbox::Invocation invocation;
  std::vector<std::uint16_t> publish;
};

/// Goes by the policy that the daemon holds to be in force.
Result<RunPlan> plan_run(const RunRequest& request, const api::Launched& launched);

}  // namespace tipstaff::cli
