// Questions, and the attempts that wait on them. The approval actor alone spends an approval; the
// gate judges before it asks for the spend and again after, because taint or policy may change.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/action/action.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

/// An answer covers only what the person was shown.
bool covers(const Question& question, const Verdict& verdict, const Standing& standing) {
  const auto shown = [&](Reason reason) {
    return std::ranges::count(question.reasons, reason) > 0;
  };
  return std::ranges::all_of(verdict.asked, shown) && (question.taint || !standing.taint);
}

/// An open question for this action that nobody is spending, an approved one if there is one.
const OpenQuestion* fitting_question(const Gate& gate, const Digest& digest, const Verdict& verdict,
                                     const Standing& standing, Instant now) {
  const OpenQuestion* pending = nullptr;
  for (auto entry = gate.by_digest.lower_bound({digest, {}});
       entry != gate.by_digest.end() && entry->first == digest; ++entry) {
    const OpenQuestion& open = gate.questions.at(entry->second);
    if (open.claimant || now >= open.question.deadline) continue;
    if (!covers(open.question, verdict, standing)) continue;
    if (open.approved) return &open;
    if (pending == nullptr) pending = &open;
  }
  return pending;
}

// A second question for one attempt gets an unrelated id, so that an answer which was meant for
// the first, even by a prefix, cannot land on it.
ApprovalId next_approval_id(const Waiter& waiter) {
  if (waiter.approval == ApprovalId{}) return {waiter.attempt.text};
  return {id_from(bytes_of(sha256({waiter.attempt.text, "/", waiter.approval.text})))};
}

std::uint32_t question_limit(const Standing& standing) {
  const bool is_set = standing.session != nullptr && standing.session->question_limit != 0;
  return is_set ? standing.session->question_limit : Limits{}.pending_questions;
}

/// Hands a verdict to the actor that carries the attempt.
void pass_on(const Waiter& waiter, const Verdict& verdict, Step& step) {
  if (std::holds_alternative<Command>(waiter.action)) {
    step.send(exec_stream(step.agent(), waiter.attempt), exec::Input{exec::Settle{verdict}});
  } else {
    step.send(hold_stream(step.agent(), waiter.attempt), hold::Input{hold::Settle{verdict}});
  }
}

void settle(const Waiter& waiter, const Verdict& verdict, Step& step) {
  step.record(WaiterLeft{waiter.attempt});
  pass_on(waiter, verdict, step);
}

void reconsider_later(const Waiter& waiter, Step& step) {
  step.tell_gate(Reconsider{waiter.attempt});
}

void close_question(const ApprovalId& id, ApprovalStatus status, Step& step) {
  step.record(QuestionClosed{id, status});
  step.notify(to_string(approval_stream(step.agent(), id)), Done{});
}

template <class Use>
void for_each_waiter(const Gate& gate, const ApprovalId& id, const Use& use) {
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.approval == id) use(waiter);
  }
}

/// The judgement after the spend. An approval that no longer suffices is lost, not returned.
void use_spend(const Gate& gate, const Question& question, const Waiter& waiter, Step& step) {
  const std::optional<Standing> standing = standing_of(gate, waiter.session);
  Verdict verdict = assess(standing, waiter.attempt, waiter.action);
  if (!standing || verdict.outcome != Outcome::ask || !covers(question, verdict, *standing)) {
    return reconsider_later(waiter, step);
  }

  verdict.outcome = Outcome::allow;
  verdict.reason = Reason::approved;
  verdict.approval = question.id;
  step.record(WorkBegun{{waiter.attempt, question.id, waiter.session}});
  settle(waiter, verdict, step);
}

void on_spent(const Gate& gate, const OpenQuestion& open, Step& step) {
  // The other waiters wanted the same action, and once means once: they need a new answer.
  for_each_waiter(gate, open.id, [&](const Waiter& waiter) {
    if (waiter.attempt != open.claimant) return reconsider_later(waiter, step);
    use_spend(gate, open.question, waiter, step);
  });
  if (open.claimant && !gate.waiters.contains(*open.claimant)) {
    step.record(WorkInterrupted{*open.claimant});
  }
}

/// Takes back a pending question whose only waiter no longer needs it.
void withdraw_if_unwanted(const Gate& gate, const Waiter& leaving, Step& step) {
  const auto open = gate.questions.find(leaving.approval);
  if (open == gate.questions.end() || open->second.approved) return;

  std::size_t waiting = 0;
  for_each_waiter(gate, leaving.approval, [&](const Waiter&) { ++waiting; });
  if (waiting == 1) withdraw_question(leaving.approval, step);
}

}  // namespace

Verdict await_answer(const Gate& gate, const Standing& standing, Waiter waiter, Verdict verdict,
                     Step& step) {
  const Digest digest = digest_of(waiter.action);
  const OpenQuestion* open = fitting_question(gate, digest, verdict, standing, step.now());

  if (open != nullptr) {
    verdict.approval = open->id;
    verdict.deadline = open->question.deadline;
  } else if (gate.questions.size() >= question_limit(standing)) {
    verdict.outcome = Outcome::deny;
    verdict.reason = Reason::over_limit;
    verdict.detail = fmt::format("the agent has {} open questions (limits.pending_questions)",
                                 gate.questions.size());
    return verdict;
  } else {
    const Question question{.id = next_approval_id(waiter),
                            .session = waiter.session,
                            .action = waiter.action,
                            .digest = digest,
                            .reasons = verdict.asked,
                            .rule = verdict.rule,
                            .taint = standing.taint,
                            .asked = step.now(),
                            .deadline = step.now() + standing.policy->ask_timeout};
    step.record(QuestionAsked{question});
    step.send(approval_stream(step.agent(), question.id),
              approval::Input{approval::Open{question}});
    verdict.approval = question.id;
    verdict.deadline = question.deadline;
  }

  if (open != nullptr && open->approved) {
    verdict.reason = Reason::approved;
    step.record(QuestionClaimed{open->id, waiter.attempt});
    step.send(approval_stream(step.agent(), open->id),
              approval::Input{approval::Spend{waiter.attempt, digest}});
  }
  if (waiter.approval != *verdict.approval) {
    waiter.approval = *verdict.approval;
    step.record(WaiterJoined{std::move(waiter)});
  }
  return verdict;
}

void reconsider_session(const Gate& gate, const SessionId& session, Step& step) {
  step.notify(subject_of(session, step), Done{});
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == session) reconsider_later(waiter, step);
  }
}

void refuse_waiter(const Gate& gate, const Waiter& waiter, Reason reason, Step& step) {
  Verdict verdict = assess(standing_of(gate, waiter.session), waiter.attempt, waiter.action);
  verdict.outcome = Outcome::deny;
  verdict.reason = reason;
  verdict.approval = waiter.approval;
  settle(waiter, verdict, step);
}

void withdraw_question(const ApprovalId& id, Step& step) {
  close_question(id, ApprovalStatus::withdrawn, step);
  step.send(approval_stream(step.agent(), id), approval::Input{approval::Withdraw{}});
}

void on(const Gate& gate, const Answered& input, Step& step) {
  const auto open = gate.questions.find(input.approval);
  if (open == gate.questions.end()) return;

  if (input.status == ApprovalStatus::approved) {
    step.record(QuestionApproved{input.approval, input.deadline});
    step.notify(to_string(approval_stream(step.agent(), input.approval)), Done{});
    return for_each_waiter(gate, input.approval,
                           [&](const Waiter& waiter) { reconsider_later(waiter, step); });
  }

  close_question(input.approval, input.status, step);
  if (input.status == ApprovalStatus::spent) return on_spent(gate, open->second, step);

  const bool denied = input.status == ApprovalStatus::denied;
  for_each_waiter(gate, input.approval, [&](const Waiter& waiter) {
    refuse_waiter(gate, waiter, denied ? Reason::person_denied : Reason::unanswered, step);
  });
}

void on(const Gate& gate, const Reconsider& input, Step& step) {
  const auto found = gate.waiters.find(input.attempt);
  if (found == gate.waiters.end()) return;
  const Waiter& waiter = found->second;

  // While its question is being spent or is expiring, the approval's next message settles it.
  if (const auto open = gate.questions.find(waiter.approval); open != gate.questions.end()) {
    if (open->second.claimant || step.now() >= open->second.question.deadline) return;
  }

  const std::optional<Standing> standing = standing_of(gate, waiter.session);
  Verdict verdict = assess(standing, waiter.attempt, waiter.action);
  if (standing && verdict.outcome == Outcome::ask) {
    verdict = await_answer(gate, *standing, waiter, std::move(verdict), step);
  }
  if (verdict.approval == waiter.approval) return;

  withdraw_if_unwanted(gate, waiter, step);
  if (verdict.outcome == Outcome::ask) return pass_on(waiter, verdict, step);
  settle(waiter, verdict, step);
}

void on(const Gate& gate, const Withdraw& input, Step& step) {
  if (!gate.questions.contains(input.approval)) {
    return step.refuse(RefusalCode::unknown, "there is no such open question");
  }
  for_each_waiter(gate, input.approval, [&](const Waiter& waiter) {
    refuse_waiter(gate, waiter, Reason::withdrawn, step);
  });
  withdraw_question(input.approval, step);
}

void apply(Gate& gate, const QuestionEvent& event) {
  std::visit(
      Overloaded{
          [&](const QuestionAsked& asked) {
            const Question& question = asked.question;
            gate.questions[question.id] = {.id = question.id, .question = question};
            gate.by_digest.emplace(question.digest, question.id);
          },
          [&](const QuestionApproved& approved) {
            OpenQuestion& open = gate.questions.at(approved.approval);
            open.approved = true;
            open.question.deadline = approved.deadline;
          },
          [&](const QuestionClaimed& claimed) {
            gate.questions.at(claimed.approval).claimant = claimed.attempt;
          },
          [&](const QuestionClosed& closed) {
            const Digest& digest = gate.questions.at(closed.approval).question.digest;
            gate.by_digest.erase({digest, closed.approval});
            gate.questions.erase(closed.approval);
          },
          [&](const WaiterJoined& joined) { gate.waiters[joined.waiter.attempt] = joined.waiter; },
          [&](const WaiterLeft& left) { gate.waiters.erase(left.attempt); },
      },
      event);
}

}  // namespace tipstaff::gate
