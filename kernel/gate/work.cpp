// How attempts end. Work that spent an approval is tracked until it is known to have finished.
#include "kernel/action/action.hpp"
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {
namespace {

const Session* session_of_exec(const Gate& gate, const AttemptId& exec) {
  for (const auto& [id, session] : gate.sessions) {
    if (session.exec == exec) return &session;
  }
  return nullptr;
}

}  // namespace

std::optional<Verdict> still_approved(const Gate& gate, const Standing& standing,
                                      const Judge& input) {
  const auto found = input.continues ? gate.work.find(*input.continues) : gate.work.end();
  if (found == gate.work.end()) return std::nullopt;
  const Work& work = found->second;
  if (work.session != input.session || work.digest != digest_of(input.action)) return std::nullopt;

  Verdict verdict = assess(standing, input.attempt, input.action);
  if (verdict.outcome != Outcome::ask ||
      !answer_covers({work.reasons, work.tainted}, {verdict.asked, standing.taint.has_value()})) {
    return std::nullopt;
  }
  verdict.approval = work.approval;
  return concluded(std::move(verdict), Outcome::allow, Reason::still_approved);
}

void on(const Gate& gate, const Finish& input, Step& step) {
  if (gate.work.contains(input.attempt)) step.record(WorkDone{input.attempt});
}

void on(const Gate& gate, const Left& input, Step& step) {
  if (const Session* session = session_of_exec(gate, input.attempt)) {
    return close_sessions(gate, {session->id}, step);
  }
  if (gate.waiters.contains(input.attempt)) step.record(WaiterLeft{input.attempt});
  if (gate.work.contains(input.attempt)) step.record(WorkInterrupted{input.attempt});
}

// Connections died with the daemon. An exec outlives it, and accounts for itself.
void on(const Gate& gate, const Restart& /*input*/, Step& step) {
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (session_of_exec(gate, attempt) == nullptr) step.record(WaiterLeft{attempt});
  }
  for (const auto& [attempt, work] : gate.work) {
    if (session_of_exec(gate, attempt) == nullptr) step.record(WorkInterrupted{attempt});
  }
}

void apply(Gate& gate, const WorkEvent& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const WorkBegun& begun) { gate.work[begun.work.attempt] = begun.work; },
                 [&](const auto& ended) { gate.work.erase(ended.attempt); },
             },
             event);
}

}  // namespace tipstaff::gate
