// What the sandbox daemon's routes share.
#pragma once

#include <memory>

#include "adapters/prax/route.hpp"

namespace tipstaff::prax {

/// Refuses unless the agent's policy names a workspace, since any other would go with the request.
Answer<void> check_workspace(const Visit& visit);

/// As `open_errand`, after that check.
io::Task<Answer<std::shared_ptr<capabilities::Errand>>> open_workspace_errand(Visit& visit);

}  // namespace tipstaff::prax
