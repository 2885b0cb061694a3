#include "actors/capabilities/relaunch.hpp"

#include <algorithm>

#include "schemas/api_message.hpp"

namespace tipstaff::capabilities {
namespace {

std::shared_ptr<const policy::Policy> policy_for(const World& world, const LaunchTerms& terms) {
  const gate::Gate* gate = find_gate(world, terms.agent);
  if (terms.compiled || gate == nullptr) return terms.compiled;

  const auto* parent = terms.parent ? gate::find_session(*gate, *terms.parent) : nullptr;
  return gate::policy_of(*gate, {.policy = parent == nullptr ? terms.policy : parent->policy});
}

/// The rest of the caller's environment may hold secrets, and is dropped unrecorded.
void take_passed_variables(api::Relaunch& relaunch, const policy::Policy* policy) {
  for (api::Variable& variable : std::exchange(relaunch.offered, {})) {
    if (policy != nullptr && std::ranges::count(policy->sandbox.env, variable.name) > 0) {
      relaunch.environment.push_back(std::move(variable));
    }
  }
}

}  // namespace

Answer<std::optional<gate::Relaunch>> keep_relaunch(const Bearer& bearer, const LaunchTerms& terms,
                                                    api::Launch request) {
  if (!request.relaunch || terms.resumes) return std::nullopt;
  if (const auto allowed = bearer.check(); !allowed) return refused(allowed.error());

  // The request names a workspace, and the daemon would mount it with its own user's rights.
  if (bearer.peer() != Peer::owner) {
    return refused(RefusalCode::forbidden,
                   "only the daemon's own user, on its Unix socket, can have a command run again");
  }

  take_passed_variables(*request.relaunch, policy_for(bearer.world(), terms).get());
  const std::string description = wire::encode<wire::api::Launch>(request);
  if (description.size() > 2 * longest_command) {
    return refused(RefusalCode::over_limit, "the command's environment is too large to keep");
  }

  const auto kept = bearer.runtime().log().keep(description);
  if (!kept) return refused(RefusalCode::unavailable, kept.error());
  return gate::Relaunch{.description = *kept, .always = request.relaunch->always};
}

Result<api::Launch> recall_relaunch(actors::Log& log, const gate::Relaunch& relaunch) {
  const auto kept = log.fetch(relaunch.description);
  if (!kept) return failure(kept.error());
  if (!kept->has_value()) return failure("its description has been erased");
  return wire::decode<wire::api::Launch>(kept->value());
}

bool reruns(const gate::Session& origin, const Question& question) {
  return origin.relaunch &&
         (origin.relaunch->always || std::holds_alternative<Command>(question.action));
}

}  // namespace tipstaff::capabilities
