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

// A person who typed a command has consented to it. An agent's is a call of the tool "exec".
Verdict assess_command(const Standing& standing) {
  const policy::ToolRule rule = policy::tool_rule(*standing.policy, "exec");
  const bool typed = standing.session != nullptr && standing.session->by == Principal::person;
  if (typed || rule.risk != policy::Risk::high) {
    return {.outcome = Outcome::allow, .reason = Reason::default_allow};
  }
  return {.outcome = Outcome::ask,
          .reason = Reason::high_risk,
          .asked = {Reason::high_risk},
          .rule = rule.rule};
}

Verdict assess_action(const Standing& standing, const Action& action) {
  return std::visit(
      Overloaded{
          [](const Malformed& malformed) { return denial(Reason::malformed, malformed.problem); },
          [&](const Command&) { return assess_command(standing); },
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

}  // namespace

std::optional<Standing> standing_of(const Gate& gate, const SessionId& id) {
  if (id == SessionId{}) return Standing{nullptr, default_policy(gate), agent_taint(gate)};

  const Session* session = find_session(gate, id);
  if (session == nullptr) return std::nullopt;
  return Standing{session, policy_of(gate, *session), session->taint};
}

Verdict assess(const std::optional<Standing>& standing, const AttemptId& attempt,
               const Action& action) {
  std::optional<Verdict> refusal = lacks_standing(standing);
  Verdict verdict = refusal ? std::move(*refusal) : assess_action(standing.value(), action);
  verdict.attempt = attempt;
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

  Verdict verdict = assess(standing, input.attempt, input.action);
  if (!standing || verdict.outcome != Outcome::ask) return step.reply(std::move(verdict));

  // An answer is bound to the body, so nobody is asked before it has been seen.
  if (has_unread_body(input.action)) {
    verdict.outcome = Outcome::needs_body;
    return step.reply(std::move(verdict));
  }

  const Waiter waiter{.attempt = input.attempt, .session = input.session, .action = input.action};
  verdict = await_answer(gate, *standing, waiter, std::move(verdict), step);
  if (verdict.outcome == Outcome::ask) {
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
