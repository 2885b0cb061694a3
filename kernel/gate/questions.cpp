// The gate's view of its open questions, which follows the approval actors.
#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

constexpr std::size_t answers_kept = 256;

void announce_change(const ApprovalId& id, Step& step) {
  step.notify(to_string(approval_stream(step.agent(), id)), Done{});
}

void close_question(const Gate& gate, const OpenQuestion& open, ApprovalStatus status, Step& step) {
  step.record(QuestionClosed{open.id, status});
  report_parked(gate, open, status, step);
  announce_change(open.id, step);
}

template <class Use>
void for_each_waiter(const Gate& gate, const ApprovalId& id, const Use& use) {
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.approval == id) use(waiter);
  }
}

void on_approved(const Gate& gate, const OpenQuestion& open, const Answered& input, Step& step) {
  // A grant is what the approval is spent on, so that revoking it leaves nothing behind. So is
  // a skill.
  if (can_grant(gate, open.question, input.scope) ||
      std::holds_alternative<SkillSetup>(open.question.action)) {
    step.record(QuestionApproved{open.id, input.deadline, input.scope});
    return claim(open, {}, step);
  }

  step.record(QuestionApproved{open.id, input.deadline, Scope::once});
  report_parked(gate, open, ApprovalStatus::approved, step);
  announce_change(open.id, step);
  for_each_waiter(gate, open.id, [&](const Waiter& waiter) { reconsider_later(waiter, step); });
}

void on_spent(const Gate& gate, const OpenQuestion& open, Step& step) {
  if (const auto* setup = std::get_if<SkillSetup>(&open.question.action)) {
    close_question(gate, open, ApprovalStatus::spent, step);
    return activate_skill(gate, *setup, step);
  }
  if (open.scope != Scope::once) {
    close_question(gate, open, ApprovalStatus::granted, step);
    return give_grant(gate, open, step);
  }

  // The other waiters wanted the same action, and once means once: they need a new answer.
  close_question(gate, open, ApprovalStatus::spent, step);
  for_each_waiter(gate, open.id, [&](const Waiter& waiter) {
    if (waiter.attempt != open.claimant) return reconsider_later(waiter, step);
    use_spend(gate, open.question, waiter, step);
  });
  if (open.claimant && !gate.waiters.contains(*open.claimant)) {
    step.record(WorkInterrupted{*open.claimant});
  }
}

void forget_question(Gate& gate, const QuestionClosed& closed, Instant now) {
  const Question& question = gate.questions.at(closed.approval).question;
  if (std::holds_alternative<ToolCall>(question.action)) {
    keep_answer(gate, {closed.approval, closed.status, now, question.digest});
  }
  gate.by_digest.erase({question.digest, closed.approval});
  gate.questions.erase(closed.approval);
}

}  // namespace

const OpenQuestion* find_question(const Gate& gate, const ApprovalId& id) {
  const auto found = gate.questions.find(id);
  return found == gate.questions.end() ? nullptr : &found->second;
}

std::optional<ApprovalStatus> status_of(const Gate& gate, const ApprovalId& id) {
  if (const OpenQuestion* open = find_question(gate, id)) {
    const bool spendable = open->approved && open->scope == Scope::once;
    return spendable ? ApprovalStatus::approved : ApprovalStatus::pending;
  }
  const auto answer = gate.answers.find(id);
  if (answer == gate.answers.end()) return std::nullopt;
  return answer->second.status;
}

bool answer_covers(const Grounds& shown, const Grounds& asked) {
  const auto was_shown = [&](Reason one) { return std::ranges::count(shown.reasons, one) > 0; };
  return std::ranges::all_of(asked.reasons, was_shown) && (shown.tainted || !asked.tainted);
}

void keep_answer(Gate& gate, const Answer& answer) {
  if (gate.answers.size() >= answers_kept) {
    gate.answers.erase(std::ranges::min_element(
        gate.answers, {}, [](const auto& entry) { return entry.second.time; }));
  }
  gate.answers[answer.approval] = answer;
}

void claim(const OpenQuestion& open, const AttemptId& claimant, Step& step) {
  step.record(QuestionClaimed{open.id, claimant});
  step.send(approval_stream(step.agent(), open.id),
            approval::Input{approval::Spend{claimant, open.question.digest}});
}

void withdraw_question(const Gate& gate, const OpenQuestion& open, ApprovalStatus status,
                       Step& step) {
  close_question(gate, open, status, step);
  step.send(approval_stream(step.agent(), open.id), approval::Input{approval::Withdraw{}});
}

void on(const Gate& gate, const Answered& input, Step& step) {
  const OpenQuestion* open = find_question(gate, input.approval);
  if (open == nullptr) return;
  if (input.status == ApprovalStatus::approved) return on_approved(gate, *open, input, step);
  if (input.status == ApprovalStatus::spent) return on_spent(gate, *open, step);

  close_question(gate, *open, input.status, step);
  const bool denied = input.status == ApprovalStatus::denied;
  for_each_waiter(gate, input.approval, [&](const Waiter& waiter) {
    refuse_waiter(gate, waiter, denied ? Reason::person_denied : Reason::unanswered, step);
  });
}

void on(const Gate& gate, const Withdraw& input, Step& step) {
  const OpenQuestion* open = find_question(gate, input.approval);
  const Session* session = find_session(gate, input.session);
  if (open == nullptr || session == nullptr ||
      (open->question.session != session->id && open->question.task != session->task)) {
    return step.refuse(RefusalCode::unknown, "this session has no such open question");
  }

  for_each_waiter(gate, input.approval, [&](const Waiter& waiter) {
    if (waiter.session != session->id) return reconsider_later(waiter, step);
    refuse_waiter(gate, waiter, Reason::withdrawn, step);
  });
  withdraw_question(gate, *open, ApprovalStatus::withdrawn, step);
}

void apply(Gate& gate, const QuestionEvent& event, Instant now) {
  std::visit(
      Overloaded{
          [&](const QuestionAsked& asked) {
            const ApprovalId& id = asked.question.id;
            gate.questions[id] = {.id = id, .question = asked.question, .origin = asked.origin};
            gate.by_digest.emplace(asked.question.digest, id);
          },
          [&](const QuestionApproved& approved) {
            OpenQuestion& open = gate.questions.at(approved.approval);
            open.approved = true;
            open.question.deadline = approved.deadline;
            open.scope = approved.scope;
          },
          [&](const QuestionClaimed& claimed) {
            gate.questions.at(claimed.approval).claimant = claimed.attempt;
          },
          [&](const QuestionClosed& closed) { forget_question(gate, closed, now); },
          [&](const WaiterJoined& joined) { gate.waiters[joined.waiter.attempt] = joined.waiter; },
          [&](const WaiterLeft& left) { gate.waiters.erase(left.attempt); },
      },
      event);
}

}  // namespace tipstaff::gate
