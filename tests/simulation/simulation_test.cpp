// docs/proof.md describes the simulation, and how to run it for long or for one seed.
#include <fmt/core.h>

#include <cstdlib>

#include "tests/simulation/run.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::simulation {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : std::stoull(value);
}

/// The check that first objects to the fault.
std::string caught_by(Fault fault) {
  Tally tally;
  for (std::uint64_t seed = 1; seed <= 1000; ++seed) {
    if (const auto violation = simulate(seed, fault, tally)) return violation->check;
  }
  return "nothing";
}

}  // namespace

TEST_CASE("the promises hold in simulated histories") {
  const std::uint64_t steps = setting("TIPSTAFF_STEPS", 1'000'000);
  Tally tally;
  for (std::uint64_t seed = setting("TIPSTAFF_SEED", 1); tally.steps < steps; ++seed) {
    if (const auto violation = simulate(seed, Fault::none, tally)) {
      FAIL(fmt::format("{}: {}. Repeat it with TIPSTAFF_SEED={} TIPSTAFF_STEPS=1", violation->check,
                       violation->detail, seed));
    }
  }

  fmt::print(
      "{} steps: {} approvals spent, {} uses of grants, {} floors passed by a message, "
      "{} resumes, {} crashes that lost {} records\n",
      tally.steps, tally.approved, tally.granted, tally.user_said, tally.resumed, tally.crashes,
      tally.records_lost);
  if (steps >= 100'000) {
    CHECK(std::min({tally.approved, tally.granted, tally.user_said, tally.resumed,
                    tally.records_lost}) > 0);
  }
}

TEST_CASE("one seed gives one history") {
  Tally first;
  Tally second;
  simulate(7, Fault::none, first);
  simulate(7, Fault::none, second);
  CHECK(first.steps == second.steps);
  CHECK(first.approved == second.approved);
  CHECK(first.records_lost == second.records_lost);
}

TEST_CASE("each planted fault is caught by the check for its promise") {
  CHECK(caught_by(Fault::withdrawal_approves) == "only a person consents");
  CHECK(caught_by(Fault::grant_covers_floor) == "only a person consents");
  CHECK(caught_by(Fault::revocation_ignored) == "only a person consents");
  CHECK(caught_by(Fault::grant_outlives_its_time) == "only a person consents");
  CHECK(caught_by(Fault::double_spend) == "once means once");
  CHECK(caught_by(Fault::digest_ignores_arguments) == "once means once");
  CHECK(caught_by(Fault::effect_before_record) == "record first");
  CHECK(caught_by(Fault::sync_not_awaited) == "record first");
  CHECK(caught_by(Fault::unknown_session_allowed) == "fail closed");
  CHECK(caught_by(Fault::new_session_sheds_taint) == "taint only rises");
  CHECK(caught_by(Fault::private_leg_not_raised) == "taint only rises");
  CHECK(caught_by(Fault::token_recorded) == "secrets stay outside");
  CHECK(caught_by(Fault::hidden_state) == "the log is the state");
  CHECK(caught_by(Fault::timers_lost_at_restart) == "every question ends");
  CHECK(caught_by(Fault::messages_not_resent) == "every question ends");
}

}  // namespace tipstaff::simulation
