// The part of the Person capability that keeps the agents and their tokens.
#include <algorithm>

#include "actors/capabilities/person.hpp"
#include "actors/capabilities/session.hpp"
#include "actors/capabilities/token.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

/// The credential, without its hash, that a role and a name stand for. There is at most one.
Answer<registry::Credential> standing_credential(api::Role role, const std::string& name) {
  constexpr std::size_t longest_name = 64;
  if (name.empty() || text::printable(name, longest_name) != name) {
    return refused(RefusalCode::invalid, "a name has 1 to 64 visible characters");
  }

  switch (role) {
    case api::Role::agent:
      return registry::Credential{
          .role = registry::Role::agent, .agent = {name}, .subject = "agent"};
    case api::Role::channel:
      return registry::Credential{
          .role = registry::Role::channel, .agent = {name}, .subject = "channel"};
    case api::Role::taint:
      return registry::Credential{
          .role = registry::Role::taint, .agent = {name}, .subject = "taint"};
    case api::Role::auditor:
      return registry::Credential{.role = registry::Role::auditor, .subject = name};
    default:
      return refused(RefusalCode::invalid,
                     "a token is for an agent, a channel, an auditor or taint");
  }
}

bool is_issued(const World& world, const registry::Credential& wanted) {
  return std::ranges::any_of(world.registry.credentials, [&](const auto& entry) {
    return entry.second.agent == wanted.agent && entry.second.subject == wanted.subject;
  });
}

/// A session has a token of its own, so it would outlive the agent's token that opened it.
void close_opened_sessions(const Bearer& bearer, const registry::Credential& credential) {
  const gate::Gate* gate = find_gate(bearer.world(), credential.agent);
  if (credential.role != registry::Role::agent || gate == nullptr) return;

  for (const auto& [id, session] : gate->sessions) {
    if (session.by != Principal::agent || session.parent || gate::is_taint_hold(session)) continue;
    bearer.runtime().submit(gate_stream(credential.agent), gate::Input{gate::CloseSession{id}});
  }
}

Message revocation_of(const registry::Credential& credential) {
  return {registry_stream(),
          registry::Input{registry::Revoke{credential.agent, credential.subject}}};
}

api::AgentState agent_state(const World& world, const registry::Agent& agent) {
  api::AgentState state{.name = agent.name, .created = agent.created};
  const gate::Gate* gate = find_gate(world, agent.name);
  if (gate == nullptr) return state;

  if (gate->default_policy) state.policy = gate->policies.at(*gate->default_policy).source.path;
  state.taint = gate::agent_taint(*gate);
  state.sessions = gate->sessions.size();
  state.questions = std::ranges::count_if(gate->questions,
                                          [](const auto& entry) { return !entry.second.approved; });
  state.grants = gate->grants.size();
  return state;
}

}  // namespace

void Person::sessions(Then<std::vector<api::SessionState>> then) {
  bearer_.show(std::move(then), [](const World& world) {
    std::vector<api::SessionState> open;
    for (const auto& [stream, gate] : world.gates) {
      for (const auto& [id, session] : gate.sessions) {
        open.push_back(state_of(world, stream.agent, session));
      }
    }
    std::ranges::stable_sort(open, {}, &api::SessionState::opened);
    return open;
  });
}

void Person::agents(Then<std::vector<api::AgentState>> then) {
  bearer_.show(std::move(then), [](const World& world) {
    std::vector<api::AgentState> all;
    all.reserve(world.registry.agents.size());
    for (const auto& [name, agent] : world.registry.agents) {
      all.push_back(agent_state(world, agent));
    }
    return all;
  });
}

void Person::add_agent(const AgentName& name, const std::optional<PolicySource>& policy,
                       Then<std::string> then) {
  auto terms = prepare(name, policy);
  if (!terms) return then(refused(terms.error()));
  if (bearer_.world().registry.agents.contains(name)) {
    return then(refused(RefusalCode::conflict, "there is already an agent named " + name.text));
  }

  std::vector<Message> inputs = std::move(terms->first);
  if (terms->policy) {
    inputs.push_back({gate_stream(name), gate::Input{gate::ApplyPolicy{*terms->policy}}});
  }
  const Token token = mint_token();
  inputs.push_back(issue(token, registry::Role::agent, name, "agent"));
  bearer_.submit(std::move(inputs),
                 on_reply(std::move(then), [token](const Reply&) { return token.text; }));
}

void Person::remove_agent(const AgentName& name, Then<void> then) {
  const auto forget = [&services = bearer_.services(), name](const Reply&) {
    services.forget(name);
    return Answer<void>{};
  };
  bearer_.submit({{registry_stream(), registry::Input{registry::RemoveAgent{name}}}},
                 on_reply(std::move(then), forget));
}

void Person::issue_token(api::Role role, const std::string& name, Then<std::string> then) {
  const auto credential = bearer_.check().and_then([&] { return standing_credential(role, name); });
  if (!credential) return then(refused(credential.error()));
  close_opened_sessions(bearer_, *credential);

  const Token token = mint_token();
  bearer_.submit({revocation_of(*credential),
                  issue(token, credential->role, credential->agent, credential->subject)},
                 on_reply(std::move(then), [token](const Reply&) { return token.text; }));
}

void Person::revoke_token(api::Role role, const std::string& name, Then<void> then) {
  const auto wanted = bearer_.check().and_then([&] { return standing_credential(role, name); });
  if (!wanted) return then(refused(wanted.error()));

  if (!is_issued(bearer_.world(), *wanted)) {
    return then(refused(RefusalCode::unknown, "there is no such token for " + name));
  }
  close_opened_sessions(bearer_, *wanted);
  bearer_.submit({revocation_of(*wanted)}, on_reply(std::move(then)));
}

}  // namespace tipstaff::capabilities
