// The gate as a whole: its inputs, its deadline, and the two inputs that touch every sub-state.
#include <algorithm>

#include "kernel/gate/parts.hpp"
#include "kernel/machine/machines.hpp"

namespace tipstaff::gate {

// Leases are left to cool: a new agent of the same name has the same workspace.
static void on(const Gate& gate, const Retire& /*input*/, Step& step) {
  std::set<SessionId> all;
  for (const auto& [id, session] : gate.sessions)
    all.insert(id);
  close_sessions(gate, all, step);

  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == SessionId{}) refuse_waiter(gate, waiter, Reason::unknown_session, step);
  }
  for (const auto& [id, open] : gate.questions) {
    withdraw_question(gate, open, ApprovalStatus::withdrawn, step);
  }

  step.record(Retired{});
  step.notify(subject_of({}, step), Refusal{RefusalCode::unknown, "the agent was removed"});
}

static void on(const Gate& gate, const Tick& /*input*/, Step& step) {
  std::set<SessionId> idle;
  for (const auto& [id, session] : gate.sessions) {
    if (step.now() >= idle_deadline(session)) idle.insert(id);
  }
  close_sessions(gate, idle, step);

  bool lost_grant = false;
  for (const auto& [id, grant] : gate.grants) {
    if (step.now() < grant.expires) continue;
    step.record(GrantEnded{id});
    lost_grant = true;
  }
  if (lost_grant) announce_lost_grant(gate, step);

  for (const auto& [id, resume] : gate.resumes) {
    if (step.now() >= resume.until) step.record(ResumeCleared{id});
  }
  for (const auto& [id, task] : gate.tasks) {
    if (step.now() >= task.until) step.record(TaskForgotten{id});
  }
}

void step(const Gate& gate, const Input& input, Step& step) {
  std::visit([&](const auto& one) { on(gate, one, step); }, input);
}

void apply(Gate& gate, const Event& event, Instant now) {
  std::visit([&](const auto& part) { gate::apply(gate, part, now); }, event);
}

std::optional<Instant> deadline(const Gate& gate) {
  Instant first = Instant::max();
  for (const auto& [id, session] : gate.sessions)
    first = std::min(first, idle_deadline(session));
  for (const auto& [id, grant] : gate.grants)
    first = std::min(first, grant.expires);
  for (const auto& [id, resume] : gate.resumes)
    first = std::min(first, resume.until);
  for (const auto& [id, task] : gate.tasks)
    first = std::min(first, task.until);

  if (first == Instant::max()) return std::nullopt;
  return first;
}

bool live(const Gate& gate) {
  static const State initial{};
  return static_cast<const State&>(gate) != initial;
}

}  // namespace tipstaff::gate
