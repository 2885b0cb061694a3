#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"

namespace tipstaff::hold {
namespace {

void settle(const Verdict& verdict, Step& step) {
  // Moved to another question, which has a deadline of its own.
  if (verdict.outcome == Outcome::ask) return step.record(Held{verdict});

  step.record(verdict.outcome == Outcome::allow ? Event{Released{}} : Event{Refused{}});
  step.notify(verdict.attempt.text, verdict);
}

/// Ends the hold without an answer. The question is the gate's, and stays open.
void give_up(Event event, Verdict verdict, Reason reason, Step& step) {
  verdict.outcome = Outcome::deny;
  verdict.reason = reason;
  step.record(std::move(event));
  step.notify(verdict.attempt.text, verdict);
  step.tell_gate(gate::Left{verdict.attempt});
}

}  // namespace

void step(const State& state, const Input& input, Step& step) {
  if (!state.verdict) {
    if (const auto* open = std::get_if<Open>(&input)) step.record(Held{open->verdict});
    return;
  }

  const Verdict& asked = *state.verdict;
  std::visit(Overloaded{
                 [](const Open&) {},
                 [&](const Settle& next) { settle(next.verdict, step); },
                 [&](const Abandon&) { give_up(Abandoned{}, asked, Reason::abandoned, step); },
                 [&](const Tick&) {
                   if (step.now() < asked.deadline) return;
                   give_up(TimedOut{}, asked, Reason::unanswered, step);
                 },
             },
             input);
}

void apply(State& state, const Event& event, Instant /*now*/) {
  const auto* held = std::get_if<Held>(&event);
  state = held == nullptr ? State{} : State{held->verdict};
}

std::optional<Instant> deadline(const State& state) {
  if (!state.verdict) return std::nullopt;
  return state.verdict->deadline;
}

bool live(const State& state) {
  return state.verdict.has_value();
}

}  // namespace tipstaff::hold
