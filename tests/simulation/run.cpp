#include "tests/simulation/run.hpp"

#include <exception>

#include "tests/simulation/workload.hpp"

namespace tipstaff::simulation {
namespace {

using std::chrono::minutes;

constexpr std::uint64_t steps_in_a_run = 1000;

class Run {
 public:
  Run(std::uint64_t seed, Fault fault, Tally& tally)
      : fault_{fault},
        tally_{tally},
        dice_{seed},
        checker_{tally},
        daemon_{fault, [this](const Record& record) { checker_.released(record, daemon_); }},
        workload_{daemon_, checker_, dice_, fault},
        // Some histories are calm and some frantic.
        haste_{10 + dice_.below(40)},
        calm_{100 + dice_.below(3000)} {}

  std::optional<Violation> play() && {
    settle();
    while (daemon_.steps() < steps_in_a_run && !checker_.violation())
      turn();
    let_every_deadline_pass();

    checker_.check_end(daemon_, fault_, fault_ != Fault::none || dice_.one_in(8));
    tally_.steps += daemon_.steps();
    return checker_.violation();
  }

 private:
  void turn() {
    if (dice_.one_in(calm_)) return disturb();

    const std::size_t choice = dice_.below(100);
    if (choice < 8) {
      daemon_.write();
    } else if (choice < 12) {
      daemon_.sync();
    } else if (choice < 18) {
      daemon_.move_wall_clock(Duration{dice_.below(8000)});
      daemon_.fire_timer();
    } else if (choice < 18 + haste_ || !daemon_.deliver_one(dice_)) {
      workload_.act();
    }
  }

  void disturb() {
    switch (dice_.below(6)) {
      case 0:
        return daemon_.move_wall_clock(-minutes{dice_.below(600)});
      case 1:
        return daemon_.move_wall_clock(minutes{dice_.below(dice_.one_in(4) ? 3000 : 10)});
      case 2:
        if (daemon_.fail_write()) crash(0);
        return;
      case 3:
        return crash(0);
      default:
        return crash(dice_.below(daemon_.written().size() - daemon_.synced() + 1));
    }
  }

  void crash(std::size_t lost) {
    ++tally_.crashes;
    tally_.records_lost += lost;
    checker_.crashed(daemon_.written().size() - lost);
    daemon_.crash(lost);
  }

  void settle() {
    while (daemon_.deliver_one(dice_) || daemon_.fire_timer())
      continue;
    daemon_.write();
    daemon_.sync();
  }

  // The launchers go first, since a command that runs on keeps its lease for ever.
  void let_every_deadline_pass() {
    settle();
    for (const auto& [stream, state] : daemon_.world().execs) {
      daemon_.submit(stream, exec::Input{exec::Detach{}});
    }
    settle();

    const Instant end = daemon_.now() + std::chrono::days{40};
    for (auto due = daemon_.next_timer(); due && *due < end; due = daemon_.next_timer()) {
      // Recorded time runs a tenth slower while it is ahead of the wall clock.
      daemon_.move_wall_clock((*due - daemon_.now()) * 2 + minutes{1});
      settle();
    }
  }

  Fault fault_;
  Tally& tally_;
  Dice dice_;
  Checker checker_;
  Daemon daemon_;
  Workload workload_;
  std::size_t haste_;
  std::size_t calm_;
};

}  // namespace

std::optional<Violation> simulate(std::uint64_t seed, Fault fault, Tally& tally) {
  try {
    return Run{seed, fault, tally}.play();
  } catch (const std::exception& thrown) {
    return Violation{"no state machine throws", thrown.what()};
  }
}

}  // namespace tipstaff::simulation
