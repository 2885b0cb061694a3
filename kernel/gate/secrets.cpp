// Uses of secrets. The gate knows their names and, from each input, their bindings; never a value.
#include <algorithm>

#include "kernel/gate/parts.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/login.hpp"

namespace tipstaff::gate {
namespace {

bool is_about(const Action& action, const SecretName& name) {
  const auto* use = std::get_if<SecretUse>(&action);
  return use != nullptr && use->name == name;
}

std::optional<std::string_view> why_withheld(const policy::Policy& policy, const SecretUse& use) {
  if (use.login || (use.binding && use.binding->login))
    return secret::reason_to_withhold_login(use);
  if (std::ranges::count(policy.sandbox.secrets, use.name.text) == 0) {
    return "the policy does not list it under sandbox.secrets";
  }
  return secret::reason_to_withhold(use);
}

}  // namespace

bool would_withhold(const policy::Policy& policy, const SecretUse& use) {
  return why_withheld(policy, use).has_value();
}

Verdict assess_secret(const Standing& standing, const SecretUse& use) {
  if (standing.session != nullptr && standing.session->phase == SandboxPhase::provision) {
    return {.reason = Reason::secret_withheld, .detail = "the provision phase gets no secrets"};
  }
  if (const auto cause = why_withheld(*standing.policy, use)) {
    return {.reason = Reason::secret_withheld, .detail = std::string{*cause}};
  }
  if (use.binding) return {.outcome = Outcome::allow, .reason = Reason::secret_bound};

  return {.outcome = Outcome::ask,
          .reason = Reason::secret_missing,
          .asked = {Reason::secret_missing},
          .detail = secret::command_to_set(use)};
}

// The person may have bound it elsewhere, so each waiter comes back with the binding to be judged.
void on(const Gate& gate, const Supplied& input, Step& step) {
  note_supplied(gate, input.secret, step);
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (!is_about(waiter.action, input.secret)) continue;
    settle(waiter,
           {.attempt = attempt,
            .outcome = Outcome::allow,
            .reason = Reason::secret_supplied,
            .approval = waiter.approval},
           step);
  }
  for (const auto& [id, open] : gate.questions) {
    if (is_about(open.question.action, input.secret)) {
      withdraw_question(gate, open, ApprovalStatus::granted, step);
    }
  }
}

void apply(Gate& /*gate*/, const SecretUsed& /*event*/, Instant /*now*/) {}

}  // namespace tipstaff::gate
