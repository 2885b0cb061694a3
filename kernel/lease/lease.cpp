#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::lease {
namespace {

void keep_held(Step& step) {
  step.record(Held{step.now() + timing::lease_held});
}

// Counted from now, not from the missed deadline, so that time for which the daemon was down, and
// the holder could not renew, never counts as cooling.
void cool(Step& step) {
  step.record(Cooling{step.now() + timing::lease_cooling});
}

void tick(const State& state, Step& step) {
  if (step.now() < state.until) return;
  if (state.phase == Phase::held) return cool(step);

  step.record(Lapsed{});
  step.tell_gate(gate::Lapse{LeaseId{step.self().id}});
}

}  // namespace

void step(const State& state, const Input& input, Step& step) {
  if (!live(state)) {
    if (std::holds_alternative<Open>(input)) keep_held(step);
    return;
  }

  std::visit(Overloaded{
                 [](const Open&) {},
                 [&](const Renew&) { keep_held(step); },
                 [&](const Release&) { cool(step); },
                 [&](const Tick&) { tick(state, step); },
             },
             input);
}

void apply(State& state, const Event& event, Instant /*now*/) {
  state =
      std::visit(Overloaded{
                     [](const Held& held) { return State{Phase::held, held.until}; },
                     [](const Cooling& cooling) { return State{Phase::cooling, cooling.until}; },
                     [](const Lapsed&) { return State{}; },
                 },
                 event);
}

std::optional<Instant> deadline(const State& state) {
  if (!live(state)) return std::nullopt;
  return state.until;
}

bool live(const State& state) {
  return state.phase != Phase::none;
}

}  // namespace tipstaff::lease
