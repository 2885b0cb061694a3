#include "adapters/http/caller.hpp"

#include <utility>

namespace tipstaff::http {

Caller::Caller(Services& services, const AgentName& agent, SessionId session,
               std::optional<Digest> token_hash)
    : services_{&services},
      gate_{gate_stream(agent)},
      session_{std::move(session)},
      token_hash_{token_hash},
      resolver_{services.loop, services.lookups.share_of(agent)} {
  std::string subject = session_.text.empty() ? to_string(gate_) : session_.text;
  notices_ = services.runtime.watch(std::move(subject), [this](const Reply&) { end_epoch(); });
  forewarnings_ =
      services.runtime.watch(actors::forewarning_of(agent), [this](const Reply&) { end_epoch(); });
}

std::uint64_t Caller::epoch() const {
  services_->runtime.catch_up();
  return epoch_;
}

bool Caller::revoked() const {
  return token_hash_ && !services_->runtime.world().registry.credentials.contains(*token_hash_);
}

void Caller::end_epoch() {
  ++epoch_;
  announce();
}

std::shared_ptr<const policy::Policy> Caller::policy() const {
  static const gate::Gate untouched;
  const gate::Gate* found = find_gate(services_->runtime.world(), gate_.agent);
  const gate::Gate& gate = found != nullptr ? *found : untouched;
  if (session_.text.empty()) return gate::default_policy(gate);

  const gate::Session* session = gate::find_session(gate, session_);
  return session != nullptr ? gate::policy_of(gate, *session) : nullptr;
}

void Caller::announce() {
  services_->loop.post([changed = changed_] { changed->raise(); });
}

}  // namespace tipstaff::http
