#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/machines.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {

// Leases are left to cool: a new agent of the same name has the same workspace.
static void on(const Gate& gate, const Retire& /*input*/, Step& step) {
  for (const auto& [id, session] : gate.sessions)
    close_session(gate, session, step);
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == SessionId{}) refuse_waiter(gate, waiter, Reason::unknown_session, step);
  }
  for (const auto& [id, open] : gate.questions)
    withdraw_question(id, step);

  step.record(Retired{});
  step.notify(subject_of({}, step), Refusal{RefusalCode::unknown, "the agent was removed"});
}

void step(const Gate& gate, const Input& input, Step& step) {
  std::visit([&](const auto& one) { on(gate, one, step); }, input);
}

void apply(Gate& gate, const Event& event, Instant now) {
  std::visit(Overloaded{
                 [&](const SessionEvent& part) { apply(gate, part, now); },
                 [&](const auto& part) { gate::apply(gate, part); },
             },
             event);
}

std::optional<Instant> deadline(const Gate& gate) {
  std::optional<Instant> first;
  for (const auto& [id, session] : gate.sessions) {
    first = std::min(first.value_or(Instant::max()), session.seen + timing::session_idle);
  }
  return first;
}

bool live(const Gate& gate) {
  static const State initial{};
  return static_cast<const State&>(gate) != initial;
}

}  // namespace tipstaff::gate
