#include "adapters/prax/sandbox_access.hpp"

#include <algorithm>

#include "kernel/policy/hosting.hpp"

namespace tipstaff::prax {

Answer<void> check_workspace(const Visit& visit) {
  const gate::Gate* gate = find_gate(visit.bearer().world(), visit.prax().agent);
  const auto rules = gate == nullptr ? nullptr : gate::default_policy(*gate);
  const auto is_workspace = [](const policy::MountRule& mount) {
    return policy::place_of(mount) == policy::workspace_inside;
  };
  if (rules && std::ranges::any_of(rules->hosting->mounts, is_workspace)) return {};
  return refused(RefusalCode::conflict, R"(the agent's policy has no [[mount]] named "workspace")");
}

io::Task<Answer<std::shared_ptr<capabilities::Errand>>> open_workspace_errand(Visit& visit) {
  if (const auto named = check_workspace(visit); !named) co_return refused(named.error());
  co_return co_await open_errand(visit);
}

}  // namespace tipstaff::prax
