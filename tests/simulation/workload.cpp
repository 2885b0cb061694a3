#include "tests/simulation/workload.hpp"

#include <array>

#include "kernel/base/sha256.hpp"
#include "kernel/content/inbound.hpp"

namespace tipstaff::simulation {
namespace {

/// Keeps the latest few, so that most picks are still alive.
template <class Id>
const Id& remember(std::vector<Id>& ids, Id id, std::size_t most) {
  if (ids.size() >= most) ids.erase(ids.begin());
  return ids.emplace_back(std::move(id));
}

}  // namespace

Workload::Workload(Daemon& daemon, Checker& checker, Dice& dice, Fault fault)
    : daemon_{daemon},
      checker_{checker},
      dice_{dice},
      fault_{fault},
      agents_{{{"asks"}}, {{"alone"}}} {
  for (const Agent& agent : agents_) {
    const PolicySource source = simulated_policy(agent.name.text == "asks");
    daemon_.submit(registry_stream(), registry::Input{registry::AddAgent{agent.name}});
    tell_gate(agent, gate::RecordPolicy{source});
    tell_gate(agent, gate::ApplyPolicy{policy::digest_of(source)});
  }
}

void Workload::act() {
  Agent& agent = agents_[dice_.one_in(8) ? 1 : 0];
  const std::size_t choice = dice_.below(100);
  if (choice < 6 || agent.sessions.empty()) return open_session(agent);
  if (choice < 55) return attempt(agent);
  if (choice < 58) return launch(agent);
  if (choice < 65) return tend_session(agent);
  if (choice < 73) return tend_attempt(agent);
  if (choice < 80) return tend_exec(agent);
  answer(agent);
}

void Workload::open_session(Agent& agent) {
  gate::OpenSession opening{
      .id = {fresh_id()}, .question_limit = 12, .unattended = dice_.one_in(5)};
  const gate::Gate* gate = find_gate(daemon_.world(), agent.name);
  const auto* resume = gate == nullptr ? nullptr : dice_.pick(gate->resumes);
  if (resume != nullptr && dice_.one_in(2)) {
    if (dice_.one_in(3)) return tell_gate(agent, gate::Acknowledge{resume->first});
    opening.resumes = resume->first;
  } else if (!agent.sessions.empty() && dice_.one_in(3)) {
    opening.parent = some_session(agent);
    checker_.delegating(opening.id, *opening.parent);
  }
  tell_gate(agent, opening);
  remember(agent.sessions, opening.id, 3);

  const std::string token = std::string{secret_mark} + opening.id.text;
  const registry::Credential credential{sha256(token), registry::Role::session, agent.name,
                                        fault_ == Fault::token_recorded ? token : opening.id.text};
  daemon_.submit(registry_stream(), registry::Input{registry::Issue{credential}});
}

void Workload::attempt(Agent& agent) {
  gate::Judge judge{.attempt = remember(agent.attempts, {fresh_id()}, 4),
                    .session = some_session(agent)};

  // Half of the attempts are retries of an open question, which is what makes spends race.
  const Question* question = dice_.one_in(2) ? some_question(agent) : nullptr;
  const bool retries = question != nullptr && !std::holds_alternative<Command>(question->action);
  const Deed& deed = retries ? deed_of(question->action) : *dice_.pick(deeds());
  judge.action = deed.action;
  if (std::holds_alternative<Request>(deed.action)) {
    if (dice_.one_in(8)) judge.session = {};
    if (dice_.one_in(4)) judge.continues = *dice_.pick(agent.attempts);
  } else if (question = dice_.one_in(3) ? some_question(agent) : nullptr; question != nullptr) {
    judge.spend = question->id;
  }

  checker_.attempted(agent.name, judge.attempt, judge.session, deed);
  tell_gate(agent, judge);
}

void Workload::launch(Agent& agent) {
  gate::Launch launch{.exec = remember(agent.execs, {fresh_id()}, 2),
                      .session = {.id = {fresh_id()}, .unattended = dice_.one_in(5)},
                      .command = std::get<Command>(command_deed().action),
                      .timeout = std::chrono::minutes{dice_.below(3)}};
  if (dice_.one_in(2)) {
    launch.session.parent = some_session(agent);
    checker_.delegating(launch.session.id, *launch.session.parent);
  }

  checker_.attempted(agent.name, launch.exec, launch.session.id, command_deed());
  tell_gate(agent, launch);
}

void Workload::tend_session(Agent& agent) {
  const SessionId session = some_session(agent);
  switch (dice_.below(6)) {
    case 0:
      return tell_gate(agent, gate::Raise{session, "read .env"});
    case 1:
      return tell_gate(agent, gate::CloseSession{session});
    case 2:
      return tell_gate(agent, gate::BeginTask{session, {fresh_id()}});
    case 3:
      return tell_gate(agent, gate::Renew{session});
    default:
      const Principal by = dice_.one_in(4) ? Principal::agent : Principal::channel;
      if (by == Principal::channel) checker_.user_names_floor();
      tell_gate(agent,
                content::admit(session, by, {.trust = Trust::user}, "log in to example.com").input);
  }
}

void Workload::tend_attempt(Agent& agent) {
  if (const Question* question = dice_.one_in(4) ? some_question(agent) : nullptr) {
    return tell_gate(agent, gate::Withdraw{question->id, some_session(agent)});
  }
  const AttemptId* attempt = dice_.pick(agent.attempts);
  if (attempt == nullptr) return;
  if (dice_.one_in(3)) return tell_gate(agent, gate::Finish{*attempt});
  daemon_.submit(hold_stream(agent.name, *attempt), hold::Input{hold::Abandon{}});
}

void Workload::tend_exec(Agent& agent) {
  static const std::array<exec::Input, 5> inputs{exec::Start{}, exec::End{}, exec::Clean{},
                                                 exec::Detach{}, exec::Attach{}};
  if (const AttemptId* exec = dice_.pick(agent.execs)) {
    daemon_.submit(exec_stream(agent.name, *exec), *dice_.pick(inputs));
  }
}

void Workload::answer(Agent& agent) {
  const gate::Gate* gate = find_gate(daemon_.world(), agent.name);
  if (const auto* grant = gate != nullptr && dice_.one_in(5) ? dice_.pick(gate->grants) : nullptr) {
    return tell_gate(agent, gate::Revoke{grant->first});
  }
  if (gate != nullptr && gate->default_policy && dice_.one_in(20)) {
    return tell_gate(agent, gate::ApplyPolicy{*gate->default_policy});
  }
  const Question* question = some_question(agent);
  if (question == nullptr) return;

  const approval::Decide answer{
      .approve = !dice_.one_in(5),
      .scope = dice_.one_in(3) ? static_cast<Scope>(dice_.below(5)) : Scope::once};
  checker_.person_answers(*question, answer);
  daemon_.submit(approval_stream(agent.name, question->id), approval::Input{answer});
}

void Workload::tell_gate(const Agent& agent, const gate::Input& input) {
  daemon_.submit(gate_stream(agent.name), input);
}

SessionId Workload::some_session(const Agent& agent) {
  return *dice_.pick(agent.sessions);
}

const Question* Workload::some_question(const Agent& agent) {
  const gate::Gate* gate = find_gate(daemon_.world(), agent.name);
  const auto* open = gate == nullptr ? nullptr : dice_.pick(gate->questions);
  return open == nullptr ? nullptr : &open->second.question;
}

}  // namespace tipstaff::simulation
