// The order of decision.
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/policy/egress.hpp"

namespace tipstaff::gate {
namespace {

Verdict denial(Reason reason, std::string detail = {}) {
  return {.outcome = Outcome::deny, .reason = reason, .detail = std::move(detail)};
}

std::optional<Verdict> lacks_standing(const std::optional<Standing>& standing) {
  if (!standing) return denial(Reason::unknown_session);
  if (!standing->policy) return denial(Reason::unavailable, "the recorded policy is not valid");
  return std::nullopt;
}

Verdict assess_action(const Standing& standing, const Action& action) {
  return std::visit(
      Overloaded{
          [](const Malformed& malformed) { return denial(Reason::malformed, malformed.problem); },
          [&](const ToolCall& call) { return assess_tool(standing, call); },
          [&](const Command& command) { return assess_command(standing, command); },
          [](const SkillSetup&) { return denial(Reason::malformed, "only a sync offers a skill"); },
          [&](const SecretUse& use) { return assess_secret(standing, use); },
          [&](const auto& traffic) {
            return policy::assess(*standing.policy, traffic, standing.taint);
          },
      },
      action);
}

bool has_unread_body(const Action& action) {
  const auto* request = std::get_if<Request>(&action);
  return request != nullptr && request->body && request->body->seen == BodySeen::unread;
}

Verdict seek_consent(const Gate& gate, const Standing& standing, const Waiter& attempt,
                     Verdict asking, Step& step) {
  if (const Grant* grant =
          covering_grant(gate, standing, attempt.action, asking.asked, step.now())) {
    step.record(GrantUsed{grant->id});
    asking.grant = grant->id;
    return concluded(std::move(asking), Outcome::allow, Reason::granted);
  }
  if (!standing.policy->approvals.enabled) {
    return without_approvals(gate, standing, attempt.action, std::move(asking), step);
  }

  // An answer is bound to the body, so nobody is asked before it has been seen.
  if (has_unread_body(attempt.action)) {
    asking.outcome = Outcome::needs_body;
    return asking;
  }
  return await_answer(gate, standing, attempt, std::move(asking), step);
}

}  // namespace

Verdict concluded(Verdict verdict, Outcome outcome, Reason reason) {
  verdict.outcome = outcome;
  verdict.reason = reason;
  return verdict;
}

std::optional<Standing> standing_of(const Gate& gate, const SessionId& id) {
  if (id == SessionId{}) return Standing{nullptr, default_policy(gate), agent_taint(gate)};

  const Session* session = find_session(gate, id);
  if (session == nullptr) return std::nullopt;
  return Standing{session, policy_of(gate, *session), session->taint, &gate};
}

Verdict assess(const std::optional<Standing>& standing, const AttemptId& attempt,
               const Action& action) {
  std::optional<Verdict> refusal = lacks_standing(standing);
  Verdict verdict = refusal ? std::move(*refusal) : assess_action(standing.value(), action);
  verdict.attempt = attempt;
  return verdict;
}

Verdict decide(const Gate& gate, const std::optional<Standing>& standing, const Waiter& attempt,
               Step& step) {
  Verdict verdict = assess(standing, attempt.attempt, attempt.action);
  if (!standing) return verdict;

  if (verdict.outcome == Outcome::ask) {
    verdict = seek_consent(gate, *standing, attempt, std::move(verdict), step);
  }
  if (verdict.outcome == Outcome::allow) before_running(gate, *standing, attempt.action, step);
  return verdict;
}

void on(const Gate& gate, const Judge& input, Step& step) {
  if (gate.waiters.contains(input.attempt)) {
    return step.refuse(RefusalCode::conflict, "that attempt is already waiting");
  }
  if (std::holds_alternative<Command>(input.action)) {
    return step.refuse(RefusalCode::invalid, "a command is judged when it is launched");
  }

  const std::optional<Standing> standing = standing_of(gate, input.session);
  if (standing && standing->session != nullptr) keep_taint(*standing->session, step);

  if (const std::optional<Finding>& found = input.finding) {
    return on(gate, Leak{input.attempt, input.session, found->place, found->canary}, step);
  }

  if (auto going_on = standing ? still_approved(gate, *standing, input) : std::nullopt) {
    return step.reply(std::move(*going_on));
  }

  const auto* call = std::get_if<ToolCall>(&input.action);
  if (call != nullptr && call->canary) step.record(CanaryLeaked{*call->canary});

  const Waiter attempt{.attempt = input.attempt,
                       .session = input.session,
                       .approval = input.spend.value_or(ApprovalId{}),
                       .action = input.action,
                       .only = input.spend.has_value(),
                       .question_limit = input.question_limit};
  Verdict verdict = input.ticketed ? decide_ticketed(gate, standing, attempt, step)
                                   : decide(gate, standing, attempt, step);
  const auto* use = std::get_if<SecretUse>(&input.action);
  if (verdict.outcome == Outcome::allow && use != nullptr) step.record(SecretUsed{use->name});
  if (verdict.outcome == Outcome::ask && call == nullptr) {
    step.send(hold_stream(step.agent(), input.attempt), hold::Input{hold::Open{verdict}});
  }
  step.reply(std::move(verdict));
}

void on(const Gate& gate, const Vet& input, Step& step) {
  const std::optional<Standing> standing = standing_of(gate, input.session);
  std::optional<Verdict> refusal = lacks_standing(standing);
  if (!refusal) {
    auto usable =
        policy::vet(*standing.value().policy, input.addresses, input.port, input.own_ports);
    if (usable) return step.reply(Vetted{std::move(*usable)});
    refusal = std::move(usable.error());
  }
  refusal->attempt = input.attempt;
  step.reply(std::move(*refusal));
}

}  // namespace tipstaff::gate
