// The six state machines. Each has the same four functions, which world.cpp finds by overload:
//
//   step      decides, and changes nothing
//   apply     changes the state, and decides nothing
//   deadline  says when the machine next needs a Tick
//   live      is false for a state that equals the initial one
#pragma once

#include <optional>

#include "kernel/gate/state.hpp"
#include "kernel/machine/step.hpp"

namespace tipstaff::registry {
void step(const State& state, const Input& input, Step& step);
void apply(State& state, const Event& event, Instant now);
std::optional<Instant> deadline(const State& state);
bool live(const State& state);
}  // namespace tipstaff::registry

namespace tipstaff::gate {
void step(const Gate& gate, const Input& input, Step& step);
void apply(Gate& gate, const Event& event, Instant now);
std::optional<Instant> deadline(const Gate& gate);
bool live(const Gate& gate);
}  // namespace tipstaff::gate

namespace tipstaff::approval {
void step(const State& state, const Input& input, Step& step);
void apply(State& state, const Event& event, Instant now);
std::optional<Instant> deadline(const State& state);
bool live(const State& state);
}  // namespace tipstaff::approval

namespace tipstaff::lease {
void step(const State& state, const Input& input, Step& step);
void apply(State& state, const Event& event, Instant now);
std::optional<Instant> deadline(const State& state);
bool live(const State& state);
}  // namespace tipstaff::lease

namespace tipstaff::hold {
void step(const State& state, const Input& input, Step& step);
void apply(State& state, const Event& event, Instant now);
std::optional<Instant> deadline(const State& state);
bool live(const State& state);
}  // namespace tipstaff::hold

namespace tipstaff::exec {
void step(const State& state, const Input& input, Step& step);
void apply(State& state, const Event& event, Instant now);
std::optional<Instant> deadline(const State& state);
bool live(const State& state);
}  // namespace tipstaff::exec
