// Attempts that need a person's answer. The approval actor alone spends an approval; the gate
// judges before it asks for the spend and again after, because taint or policy may change.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/action/action.hpp"
#include "kernel/base/id.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

/// An attempt that needs an answer, with all that is known about it.
struct Need {
  const Standing& standing;
  const Waiter& waiter;
  const Verdict& asking;
  Digest digest;
  bool parks = false;
};

bool covers(const Question& question, const Verdict& asking, const Standing& standing) {
  return answer_covers({question.reasons, question.taint.has_value()},
                       {asking.asked, standing.taint.has_value()});
}

bool is_tool_call(const Waiter& waiter) {
  return std::holds_alternative<ToolCall>(waiter.action);
}

/// A harness waits on the question itself, so its attempt is a waiter only during the spend.
bool keeps_waiting(const Waiter& waiter, const Verdict& verdict) {
  return verdict.outcome == Outcome::ask &&
         (!is_tool_call(waiter) || verdict.reason == Reason::approved);
}

bool fits(const OpenQuestion& open, const Need& need, Instant now) {
  if (open.claimant || now >= open.question.deadline) return false;
  if (!covers(open.question, need.asking, need.standing)) return false;
  if (need.waiter.only) return open.approved && open.id == need.waiter.approval;
  if (open.approved || !need.parks) return true;

  // Only the task that parked a question is told what became of it.
  return open.question.parked && open.question.task == need.standing.session->task;
}

/// An open question for this action that nobody is spending, an approved one if there is one.
const OpenQuestion* fitting_question(const Gate& gate, const Need& need, Instant now) {
  const OpenQuestion* pending = nullptr;
  for (auto entry = gate.by_digest.lower_bound({need.digest, {}});
       entry != gate.by_digest.end() && entry->first == need.digest; ++entry) {
    const OpenQuestion& open = gate.questions.at(entry->second);
    if (!fits(open, need, now)) continue;
    if (open.approved) return &open;
    if (pending == nullptr) pending = &open;
  }
  return pending;
}

// A second question for one attempt gets an unrelated id, so that an answer which was meant for
// the first, even by a prefix, cannot land on it.
ApprovalId next_approval_id(const Gate& gate, const Waiter& waiter) {
  const auto after = [&](const ApprovalId& last) {
    return ApprovalId{id_from(bytes_of(sha256({waiter.attempt.text, "/", last.text})))};
  };
  ApprovalId id =
      waiter.approval == ApprovalId{} ? ApprovalId{waiter.attempt.text} : after(waiter.approval);
  while (gate.questions.contains(id))
    id = after(id);
  return id;
}

Duration attended_timeout(const Need& need) {
  const policy::Policy& policy = *need.standing.policy;
  const bool is_traffic =
      !is_tool_call(need.waiter) && !std::holds_alternative<Command>(need.waiter.action);
  return is_traffic ? policy.ask_timeout : policy.approvals.timeout;
}

/// Why no further question may be opened, if none may.
std::optional<std::string> limit_reached(const Gate& gate, const Need& need) {
  const Session* session = need.standing.session;
  const std::uint32_t limit =
      session == nullptr ? need.waiter.question_limit : session->question_limit;
  if (gate.questions.size() >= (limit == 0 ? Limits{}.pending_questions : limit)) {
    return fmt::format("the agent has {} open questions (limits.pending_questions)",
                       gate.questions.size());
  }
  if (need.parks && session != nullptr && !may_resume(gate, *session)) {
    return fmt::format("not done, since a task is resumed at most {} times (approvals.max_resumes)",
                       need.standing.policy->approvals.max_resumes);
  }
  return std::nullopt;
}

Question ask(const Gate& gate, const Need& need, Step& step) {
  const Session* session = need.standing.session;
  const Duration timeout =
      need.parks ? need.standing.policy->approvals.parked_timeout : attended_timeout(need);

  QuestionAsked asked{.question = {.id = next_approval_id(gate, need.waiter),
                                   .session = need.waiter.session,
                                   .action = need.waiter.action,
                                   .digest = need.digest,
                                   .reasons = need.asking.asked,
                                   .rule = need.asking.rule,
                                   .taint = need.standing.taint,
                                   .asked = step.now(),
                                   .deadline = step.now() + timeout,
                                   .parked = need.parks,
                                   .detail = need.asking.detail}};
  if (session != nullptr) {
    asked.question.task = session->task;
    asked.question.untrusted = session->untrusted;
    if (need.parks) asked.origin = origin_of_parked(gate, *session);
  }

  step.record(asked);
  step.send(approval_stream(step.agent(), asked.question.id),
            approval::Input{approval::Open{asked.question}});
  return std::move(asked.question);
}

/// Hands a verdict to whoever carries the attempt.
void pass_on(const Waiter& waiter, const Verdict& verdict, Step& step) {
  if (is_tool_call(waiter)) {
    if (!keeps_waiting(waiter, verdict)) step.notify(waiter.attempt.text, verdict);
  } else if (std::holds_alternative<Command>(waiter.action)) {
    step.send(exec_stream(step.agent(), waiter.attempt), exec::Input{exec::Settle{verdict}});
  } else {
    step.send(hold_stream(step.agent(), waiter.attempt), hold::Input{hold::Settle{verdict}});
  }
}

/// Takes back a pending question whose only waiter no longer needs it.
void withdraw_if_unwanted(const Gate& gate, const OpenQuestion& open, Step& step) {
  const auto waiting = std::ranges::count_if(
      gate.waiters, [&](const auto& entry) { return entry.second.approval == open.id; });
  if (waiting == 1 && !open.approved && !open.question.parked) {
    withdraw_question(gate, open, ApprovalStatus::withdrawn, step);
  }
}

}  // namespace

const OpenQuestion* question_for(const Gate& gate, const SessionId& session, const Action& action,
                                 Instant now) {
  const std::optional<Standing> standing = standing_of(gate, session);
  const Verdict asking = assess(standing, {}, action);
  if (!standing || asking.outcome != Outcome::ask) return nullptr;

  const Waiter nobody{};
  return fitting_question(gate, {*standing, nobody, asking, digest_of(action)}, now);
}

Verdict await_answer(const Gate& gate, const Standing& standing, Waiter waiter, Verdict asking,
                     Step& step) {
  const Need need{standing, waiter, asking, digest_of(waiter.action),
                  parks(standing, waiter.action, asking)};
  const OpenQuestion* open = fitting_question(gate, need, step.now());

  if (open == nullptr && waiter.only) {
    asking.approval = waiter.approval;
    return concluded(std::move(asking), Outcome::deny, Reason::not_approved);
  }
  if (auto limit = open == nullptr ? limit_reached(gate, need) : std::nullopt) {
    asking.detail = std::move(*limit);
    return concluded(std::move(asking), Outcome::deny, Reason::over_limit);
  }

  const Question question = open == nullptr ? ask(gate, need, step) : open->question;
  asking.approval = question.id;
  asking.deadline = question.deadline;
  if (open != nullptr && open->approved) {
    asking.reason = Reason::approved;
    claim(*open, waiter.attempt, step);
  } else if (need.parks) {
    return concluded(std::move(asking), Outcome::deny, Reason::parked);
  }

  // An attempt that finds its question parked waits no longer than it would have for its own.
  asking.deadline = std::min(asking.deadline, step.now() + attended_timeout(need));

  const bool is_there = waiter.approval == question.id && gate.waiters.contains(waiter.attempt);
  if (keeps_waiting(waiter, asking) && !is_there) {
    waiter.approval = question.id;
    step.record(WaiterJoined{std::move(waiter)});
  }
  return asking;
}

void use_spend(const Gate& gate, const Question& question, const Waiter& waiter, Step& step) {
  const std::optional<Standing> standing = standing_of(gate, waiter.session);
  Verdict verdict = assess(standing, waiter.attempt, waiter.action);
  if (!standing || verdict.outcome != Outcome::ask || !covers(question, verdict, *standing)) {
    return reconsider_later(waiter, step);
  }

  verdict.approval = question.id;
  before_running(gate, *standing, waiter.action, step);
  step.record(WorkBegun{{waiter.attempt, question.id, waiter.session, question.digest,
                         question.reasons, question.taint.has_value()}});
  settle(waiter, concluded(std::move(verdict), Outcome::allow, Reason::approved), step);
}

void settle(const Waiter& waiter, const Verdict& verdict, Step& step) {
  step.record(WaiterLeft{waiter.attempt});
  pass_on(waiter, verdict, step);
}

void refuse_waiter(const Gate& gate, const Waiter& waiter, Reason reason, Step& step) {
  Verdict verdict = assess(standing_of(gate, waiter.session), waiter.attempt, waiter.action);
  verdict.approval = waiter.approval;
  settle(waiter, concluded(std::move(verdict), Outcome::deny, reason), step);
}

void reconsider_later(const Waiter& waiter, Step& step) {
  step.tell_gate(Reconsider{waiter.attempt});
}

void reconsider_session(const Gate& gate, const SessionId& session, Step& step) {
  step.notify(subject_of(session, step), Done{});
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == session) reconsider_later(waiter, step);
  }
}

void on(const Gate& gate, const Reconsider& input, Step& step) {
  const auto found = gate.waiters.find(input.attempt);
  if (found == gate.waiters.end()) return;
  const Waiter& waiter = found->second;

  // While its question is being spent or is expiring, the approval's next message settles it.
  const OpenQuestion* open = find_question(gate, waiter.approval);
  if (open != nullptr && (open->claimant || step.now() >= open->question.deadline)) return;

  const Verdict verdict = decide(gate, standing_of(gate, waiter.session), waiter, step);
  const bool waits = keeps_waiting(waiter, verdict);
  if (waits && verdict.approval == waiter.approval) return;

  if (open != nullptr) withdraw_if_unwanted(gate, *open, step);
  if (waits) return pass_on(waiter, verdict, step);
  settle(waiter, verdict, step);
}

}  // namespace tipstaff::gate
