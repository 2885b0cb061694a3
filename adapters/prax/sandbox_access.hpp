// What the sandbox daemon's routes share.
#pragma once

#include <memory>

#include "actors/capabilities/sandbox.hpp"
#include "adapters/prax/route.hpp"

namespace tipstaff::prax {

/// A sandbox for one request. It lasts no longer, or its taint would never lapse.
struct Workplace {
  std::shared_ptr<capabilities::Errand> errand;
  std::shared_ptr<capabilities::Sandbox> sandbox;
};

/// Refuses unless the agent's policy names a workspace, since any other would go with the request.
Answer<void> check_workspace(const Visit& visit);

io::Task<Answer<Workplace>> open_workplace(Visit& visit);

}  // namespace tipstaff::prax
