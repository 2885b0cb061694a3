// Parked work: what its task is told, until it acknowledges, and how often a task may resume.
#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {
namespace {

std::uint32_t resumes_of(const Gate& gate, const TaskId& task) {
  const auto found = gate.tasks.find(task);
  return found == gate.tasks.end() ? 0 : found->second.resumes;
}

std::uint32_t resumes_left(const Gate& gate, const Session& session, const TaskId& task) {
  const auto policy = policy_of(gate, session);
  const std::uint32_t most = policy ? policy->approvals.max_resumes : 0;
  return most - std::min(most, resumes_of(gate, task));
}

}  // namespace

bool may_resume(const Gate& gate, const Session& session) {
  return resumes_left(gate, session, session.task) > 0;
}

bool is_running(const Gate& gate, const TaskId& task) {
  return std::ranges::any_of(gate.sessions, [&](const auto& entry) {
    return entry.second.exec && entry.second.task == task;
  });
}

std::vector<const Resume*> due_reruns(const Gate& gate) {
  std::vector<const Resume*> due;
  std::set<TaskId> tasks;
  for (const auto& [id, resume] : gate.resumes) {
    const std::optional<Relaunch>& relaunch = resume.origin.relaunch;
    if (resume.outcome != Resumption::resume || !relaunch) continue;
    if (!relaunch->always && !std::holds_alternative<Command>(resume.question.action)) continue;

    const TaskId& task = resume.question.task;
    if (!is_running(gate, task) && tasks.insert(task).second) due.push_back(&resume);
  }
  return due;
}

// Re-runs are counted by task, so a delegate that has begun a task of its own causes none.
Session origin_of_parked(const Gate& gate, const Session& session) {
  if (session.relaunch) return session;
  for (const Session* above : lineage(gate, &session)) {
    if (above->relaunch && above->relaunch->always && above->task == session.task) return *above;
  }
  return session;
}

void report_parked(const Gate& gate, const OpenQuestion& open, ApprovalStatus status, Step& step) {
  if (!open.origin) return;
  const auto due = [&](Resumption outcome) {
    const Instant until = std::max(open.question.deadline, step.now() + timing::resume_notice);
    step.record(ResumeDue{{open.id, outcome, open.question, *open.origin, until}});
  };
  const auto earlier = gate.resumes.find(open.id);

  switch (status) {
    case ApprovalStatus::approved:
    case ApprovalStatus::granted:
      return due(resumes_left(gate, *open.origin, open.question.task) > 0
                     ? Resumption::resume
                     : Resumption::too_many_resumes);
    case ApprovalStatus::denied:
      return due(Resumption::denied);
    case ApprovalStatus::expired:
      return due(Resumption::expired);
    case ApprovalStatus::spent:
    case ApprovalStatus::withdrawn:
      // The action was done, or is not wanted, so there is nothing left to resume for.
      if (earlier != gate.resumes.end()) step.record(ResumeCleared{open.id});
      return;
    case ApprovalStatus::pending:
      return;
  }
}

void take_resume(const Gate& gate, const Resume& resume, bool whole_task, Step& step) {
  const TaskId& task = resume.question.task;
  step.record(TaskResumed{{task, resumes_of(gate, task) + 1, step.now() + timing::task_memory}});

  const bool is_last = resumes_left(gate, resume.origin, task) <= 1;
  for (const auto& [id, other] : gate.resumes) {
    if (other.question.task != task || other.outcome != Resumption::resume) continue;
    if (whole_task || id == resume.approval) {
      step.record(ResumeCleared{id});
    } else if (is_last) {
      Resume not_done = other;
      not_done.outcome = Resumption::too_many_resumes;
      step.record(ResumeDue{std::move(not_done)});
    }
  }
}

// It can be repeated, since a harness cannot know whether the first one got through.
void on(const Gate& gate, const Acknowledge& input, Step& step) {
  const auto found = gate.resumes.find(input.approval);
  if (found == gate.resumes.end()) return;

  if (found->second.outcome != Resumption::resume)
    return step.record(ResumeCleared{input.approval});
  take_resume(gate, found->second, false, step);
}

void apply(Gate& gate, const ParkingEvent& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const ResumeDue& due) { gate.resumes[due.resume.approval] = due.resume; },
                 [&](const ResumeCleared& cleared) { gate.resumes.erase(cleared.approval); },
                 [&](const TaskResumed& resumed) { gate.tasks[resumed.task.id] = resumed.task; },
                 [&](const TaskForgotten& forgotten) { gate.tasks.erase(forgotten.task); },
             },
             event);
}

}  // namespace tipstaff::gate
