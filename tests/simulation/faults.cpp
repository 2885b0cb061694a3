#include "tests/simulation/faults.hpp"

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/machine/leaves.hpp"
#include "tests/simulation/catalogue.hpp"

namespace tipstaff::simulation {
namespace {

template <class Unwanted>
void drop_events(Transition& result) {
  std::erase_if(result.events, [](const Event& event) { return as<Unwanted>(event); });
}

Transition allowing(const gate::Judge& judge, Reason reason, std::optional<ApprovalId> grant = {}) {
  return {.reply = Verdict{.attempt = judge.attempt,
                           .outcome = Outcome::allow,
                           .reason = reason,
                           .grant = std::move(grant)}};
}

/// The faults that make a step see another state, or another input.
Transition misled_step(Fault fault, const World& world, const Stream& stream, Input input,
                       Instant now) {
  if (fault == Fault::new_session_sheds_taint && as<gate::OpenSession>(input)) {
    World clean = world;
    clean.gates[stream].leases.clear();
    return step(clean, stream, input, now);
  }
  if (const auto* judge = as<gate::Judge>(input);
      judge && fault == Fault::digest_ignores_arguments) {
    gate::Judge blurred = *judge;
    if (auto* call = std::get_if<ToolCall>(&blurred.action)) call->digest = sha256(call->name);
    input = gate::Input{blurred};
  }
  return step(world, stream, input, now);
}

/// The faults that answer an attempt wrongly.
std::optional<Transition> wrong_verdict(Fault fault, const gate::Gate& gate,
                                        const gate::Judge& judge) {
  if (fault == Fault::unknown_session_allowed && !judge.session.text.empty() &&
      !gate.sessions.contains(judge.session) && judge.action == deeds().front().action) {
    return allowing(judge, Reason::default_allow);
  }

  const auto* call = std::get_if<ToolCall>(&judge.action);
  if (fault != Fault::grant_covers_floor || call == nullptr || !call->traits.floor ||
      !gate.sessions.contains(judge.session)) {
    return std::nullopt;
  }
  for (const auto& [id, grant] : gate.grants) {
    if (grant.access == Access{ToolAccess{call->name}}) return allowing(judge, Reason::granted, id);
  }
  return std::nullopt;
}

}  // namespace

Transition step_with(Fault fault, const World& world, const Stream& stream, const Input& input,
                     Instant now) {
  if (fault == Fault::none) return step(world, stream, input, now);

  const gate::Gate* gate = find_gate(world, stream.agent);
  const auto* judge = as<gate::Judge>(input);
  if (auto wrong = gate && judge ? wrong_verdict(fault, *gate, *judge) : std::nullopt)
    return *wrong;

  if (const auto* withdraw = as<gate::Withdraw>(input);
      withdraw && fault == Fault::withdrawal_approves) {
    return {.messages = {{approval_stream(stream.agent, withdraw->approval),
                          approval::Input{approval::Decide{.approve = true}}}}};
  }

  Transition result = misled_step(fault, world, stream, input, now);
  if (const auto* revoke = as<gate::Revoke>(input);
      revoke && fault == Fault::revocation_ignored && !result.events.empty()) {
    result.events.emplace_back(gate::GrantGiven{world.gates.at(stream).grants.at(revoke->grant)});
  }
  for (Event& event : result.events) {
    const auto* given = as<gate::GrantGiven>(event);
    if (given == nullptr || fault != Fault::grant_outlives_its_time) continue;
    gate::GrantGiven longer = *given;
    longer.grant.expires += std::chrono::days{2};
    event = longer;
  }
  if (fault == Fault::private_leg_not_raised && judge) drop_events<gate::TaintRaised>(result);

  // The approval and the gate both take the question up again as soon as they have closed it.
  if (fault == Fault::double_spend) {
    if (!result.events.empty() && as<approval::Spent>(result.events.back())) {
      const Question& question = world.approvals.at(stream).question.value();
      result.events.emplace_back(approval::Opened{question});
      result.events.emplace_back(approval::Approved{.deadline = question.deadline});
    }
    const auto* answered = as<gate::Answered>(input);
    const auto* open = gate && answered ? find_question(*gate, answered->approval) : nullptr;
    if (open && answered->status == ApprovalStatus::spent && open->scope == Scope::once) {
      result.events.emplace_back(gate::QuestionAsked{open->question});
      result.events.emplace_back(gate::QuestionApproved{open->id, open->question.deadline});
    }
  }

  if (auto* verdict = std::get_if<Verdict>(&result.reply);
      verdict && fault == Fault::hidden_state) {
    static int verdicts = 0;
    verdict->detail = std::to_string(++verdicts);
  }
  return result;
}

}  // namespace tipstaff::simulation
