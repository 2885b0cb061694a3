#include <fmt/core.h>

#include "kernel/base/overloaded.hpp"
#include "kernel/machine/machines.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::exec {
namespace {

constexpr int status_timed_out = 124;
constexpr int status_refused = 125;

bool is_set(Instant instant) {
  return instant != Instant{};
}

void finish(const Exit& exit, Step& step) {
  step.record(Finished{exit});
  step.notify(step.self().id, exit);
  step.tell_gate(gate::Left{AttemptId{step.self().id}});
}

void settle(const Verdict& verdict, Step& step) {
  if (verdict.outcome == Outcome::ask) return;

  step.notify(step.self().id, verdict);
  if (verdict.outcome == Outcome::allow) return step.record(Admitted{});
  finish({Ending::refused, status_refused, std::string{name_of(verdict.reason)}}, step);
}

void refuse_in(Phase phase, Step& step) {
  step.refuse(RefusalCode::conflict, fmt::format("the command is {}", name_of(phase)));
}

/// How it ended, as far as anyone can know once the launcher is gone for good.
Exit exit_without_launcher(const State& state) {
  if (state.phase == Phase::cleaning) return state.exit;
  const Ending ending = state.phase == Phase::running ? Ending::interrupted : Ending::refused;
  return {ending, status_refused, "its launcher did not come back"};
}

void on(const State& /*state*/, const Open& /*again*/, Step& /*step*/) {}

void on(const State& state, const Settle& input, Step& step) {
  if (state.phase == Phase::waiting) settle(input.verdict, step);
}

// Start and End may be repeated by a launcher that lost the reply to a crash.
void on(const State& state, const Start& /*input*/, Step& step) {
  if (state.phase == Phase::running) return;
  if (state.phase != Phase::provisioning) return refuse_in(state.phase, step);
  step.record(Started{state.timeout > Duration{} ? step.now() + state.timeout : Instant{}});
}

void on(const State& state, const End& input, Step& step) {
  if (state.phase != Phase::cleaning) step.record(Ended{input.exit});
}

void on(const State& state, const Clean& /*input*/, Step& step) {
  if (state.phase != Phase::cleaning) return refuse_in(state.phase, step);
  finish(state.exit, step);
}

void on(const State& /*state*/, const Detach& /*input*/, Step& step) {
  step.record(Detached{step.now() + timing::reattach});
}

void on(const State& state, const Attach& /*input*/, Step& step) {
  if (is_set(state.detached_until)) step.record(Attached{});
}

void on(const State& state, const Tick& /*input*/, Step& step) {
  const std::optional<Instant> due = deadline(state);
  if (!due || step.now() < *due) return;

  if (is_set(state.detached_until)) return finish(exit_without_launcher(state), step);
  finish({Ending::timed_out, status_timed_out, "its launcher did not report the end"}, step);
}

}  // namespace

void step(const State& state, const Input& input, Step& step) {
  if (live(state)) return std::visit([&](const auto& one) { on(state, one, step); }, input);

  const auto* open = std::get_if<Open>(&input);
  if (open == nullptr) return step.refuse(RefusalCode::unknown, "that command has already ended");
  step.record(Requested{open->session, open->command, open->timeout});
  settle(open->verdict, step);
}

void apply(State& state, const Event& event, Instant /*now*/) {
  std::visit(Overloaded{
                 [&](const Requested& requested) {
                   state = {Phase::waiting, requested.session, requested.command,
                            requested.timeout};
                 },
                 [&](const Admitted&) { state.phase = Phase::provisioning; },
                 [&](const Started& started) {
                   state.phase = Phase::running;
                   state.deadline = started.deadline;
                 },
                 [&](const Ended& ended) {
                   state.phase = Phase::cleaning;
                   state.exit = ended.exit;
                 },
                 [&](const Detached& detached) { state.detached_until = detached.until; },
                 [&](const Attached&) { state.detached_until = {}; },
                 [&](const Finished&) { state = {}; },
             },
             event);
}

std::optional<Instant> deadline(const State& state) {
  // A launcher that is away may yet bring the true exit, so only its return is waited for.
  if (is_set(state.detached_until)) return state.detached_until;
  if (state.phase == Phase::running && is_set(state.deadline)) {
    return state.deadline + timing::kill_report;
  }
  return std::nullopt;
}

bool live(const State& state) {
  return state.phase != Phase::none;
}

}  // namespace tipstaff::exec
