// How attempts end. Work that spent an approval is tracked until it is known to have finished.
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
