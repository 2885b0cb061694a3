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

io::Task<Answer<Workplace>> open_workplace(Visit& visit) {
  if (const auto named = check_workspace(visit); !named) co_return refused(named.error());
  const auto errand = co_await open_errand(visit);
  if (!errand) co_return refused(errand.error());

  const api::SandboxOptions options{.image = visit.prax().image};
  const auto sandbox = co_await io::call<std::shared_ptr<capabilities::Sandbox>>(
      (*errand)->session(), &capabilities::Session::open_sandbox, options);
  if (!sandbox) co_return refused(sandbox.error());
  co_return Workplace{*errand, *sandbox};
}

}  // namespace tipstaff::prax
