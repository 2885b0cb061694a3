#include "actors/capabilities/person.hpp"

#include "actors/ports/archive.hpp"

namespace tipstaff::capabilities {

std::shared_ptr<Auditor> Person::auditor() const {
  return share<Auditor>(bearer_.services(), bearer_);
}

void Person::launch(const AgentName& agent, const std::optional<PolicySource>& policy,
                    api::Launch request, Then<Launched> then) {
  auto terms = prepare(agent, policy);
  if (!terms) return then(refused(terms.error()));
  launch_exec(bearer_, std::move(*terms), std::move(request), std::move(then));
}

void Person::apply_policy(const AgentName& agent, const PolicySource& policy, Then<void> then) {
  auto terms = prepare(agent, policy);
  if (!terms) return then(refused(terms.error()));

  const gate::ApplyPolicy apply{policy::digest_of(policy)};
  terms->first.push_back({gate_stream(agent), gate::Input{apply}});
  bearer_.submit(std::move(terms->first), on_reply(std::move(then)));
}

void Person::stop(const Then<void>& then) {
  const Answer<void> allowed = bearer_.check_token();
  then(allowed);
  if (allowed) bearer_.services().stop();
}

void Person::archive(Duration older_than, Then<api::Archived> then) {
  if (const auto allowed = bearer_.check(); !allowed) return then(refused(allowed.error()));
  actors::Archive* archive = bearer_.services().archive;
  if (archive == nullptr) return then(refused(RefusalCode::unavailable, "this log has no archive"));
  if (older_than < Duration{})
    return then(refused(RefusalCode::invalid, "an age cannot be negative"));

  const auto answer = [archive](const Then<api::Archived>& tell,
                                const Result<std::uint64_t>& moved) {
    if (moved) return tell(api::Archived{*moved, archive->archived(), archive->folder()});
    tell(refused(RefusalCode::unavailable, "cannot archive the log: " + moved.error()));
  };
  archive->archive(older_than, [&loop = bearer_.runtime().loop(), answer,
                                then = std::move(then)](Result<std::uint64_t> moved) mutable {
    loop.post([answer, then = std::exchange(then, {}), moved = std::move(moved)] {
      answer(then, moved);
    });
  });
}

void Person::console_link(const Then<api::ConsoleLink>& then) {
  const auto& make_link = bearer_.services().console_link;
  if (!make_link) return then(refused(RefusalCode::unavailable, "this daemon has no console"));
  then(bearer_.check_token().map(make_link));
}

void Person::set_passphrase(std::string passphrase, Then<void> then) {
  if (const auto allowed = bearer_.check_token(); !allowed) return then(allowed);
  bearer_.services().person_lock.set_passphrase(std::move(passphrase), std::move(then));
}

// Inputs that are submitted together cannot wait for each other's replies, so whatever could be
// refused is tried here first.
Answer<LaunchTerms> Person::prepare(const AgentName& agent,
                                    const std::optional<PolicySource>& policy) const {
  if (const auto allowed = bearer_.check(); !allowed) return refused(allowed.error());
  const World& world = bearer_.world();
  LaunchTerms terms{.agent = agent, .by = Principal::person};

  if (!world.registry.agents.contains(agent)) {
    const Input add = registry::Input{registry::AddAgent{.name = agent, .may_exist = true}};
    const Transition trial = step(world, registry_stream(), add, bearer_.runtime().loop().now());
    if (const auto* refusal = std::get_if<Refusal>(&trial.reply)) return refused(*refusal);
    terms.first.push_back({registry_stream(), add});
  }
  if (!policy) return terms;

  const Digest digest = policy::digest_of(*policy);
  terms.policy = digest;
  const gate::Gate* gate = find_gate(world, agent);
  if (gate != nullptr && gate->policies.contains(digest)) return terms;

  const auto compiled = policy::compile(*policy, bearer_.services().limits);
  if (!compiled) return refused(RefusalCode::invalid, compiled.error());
  terms.compiled = *compiled;
  terms.first.push_back({gate_stream(agent), gate::Input{gate::RecordPolicy{*policy}}});
  return terms;
}

}  // namespace tipstaff::capabilities
