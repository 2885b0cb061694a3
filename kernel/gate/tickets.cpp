// For a harness that gets an id for each tool call and hands it in once, as Prax does. Where a
// person is asked, the id is the approval's. Where a grant settles the call, it is a ticket's.
//
// A ticket allows nothing: the call is judged again when it is handed in.
#include "kernel/action/action.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

bool has_unused_ticket(const Gate& gate, const Waiter& attempt) {
  const auto ticket = gate.answers.find(attempt.approval);
  return ticket != gate.answers.end() && ticket->second.status == ApprovalStatus::granted &&
         ticket->second.digest == digest_of(attempt.action);
}

// Grants are passed over: one would leave the approval open, to be handed in again.
Verdict spend_approval(const Gate& gate, const std::optional<Standing>& standing,
                       const Waiter& attempt, Step& step) {
  Verdict verdict = assess(standing, attempt.attempt, attempt.action);
  if (!standing || verdict.outcome == Outcome::deny) return verdict;
  if (verdict.outcome == Outcome::ask && standing->policy->approvals.enabled) {
    return await_answer(gate, *standing, attempt, std::move(verdict), step);
  }

  verdict.approval = attempt.approval;
  return concluded(std::move(verdict), Outcome::deny, Reason::not_approved);
}

}  // namespace

Verdict decide_ticketed(const Gate& gate, const std::optional<Standing>& standing,
                        const Waiter& attempt, Step& step) {
  if (attempt.only && !has_unused_ticket(gate, attempt)) {
    return spend_approval(gate, standing, attempt, step);
  }

  Verdict verdict = decide(gate, standing, attempt, step);
  if (verdict.outcome != Outcome::allow) return verdict;

  if (attempt.only) {
    step.record(TicketUsed{attempt.approval});
  } else {
    step.record(TicketGiven{{attempt.attempt.text}, digest_of(attempt.action)});
  }
  return verdict;
}

void apply(Gate& gate, const TicketEvent& event, Instant now) {
  std::visit(Overloaded{
                 [&](const TicketGiven& given) {
                   keep_answer(gate, {given.ticket, ApprovalStatus::granted, now, given.digest});
                 },
                 [&](const TicketUsed& used) {
                   gate.answers.at(used.ticket).status = ApprovalStatus::spent;
                 },
             },
             event);
}

}  // namespace tipstaff::gate
