#include <spdlog/spdlog.h>
#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <exception>
#include <utility>
#include <vector>

#include "actors/protocol.hpp"

namespace tipstaff::actors {
namespace {

// Keeps a step that fails on every tick from spinning.
constexpr Duration pause_after_crash = std::chrono::seconds{10};

/// Steps, applies, and hands the record to the journal, which releases the outward effects.
class Persistent final : public PersistentActor::base {
 public:
  Persistent(caf::actor_config& config, Stage* stage, Stream stream)
      : PersistentActor::base{config}, stage_{*stage}, stream_{std::move(stream)} {
    arm_timer();
  }

  behavior_type make_behavior() override {
    return {
        [this](Delivery& delivery) { take(delivery); },
        [this](const Rebuilt&) {
          rebuilding_ = false;
          arm_timer();
          for (Delivery& delivery : std::exchange(stash_, {}))
            take(delivery);
          stage_.supervisor.handled(stream_);
        },
    };
  }

 private:
  void take(Delivery& delivery) {
    if (stage_.outage) {
      Audience::answer(delivery.done, *stage_.outage);
    } else if (rebuilding_) {
      return stash_.push_back(std::move(delivery));
    } else {
      try {
        advance(delivery);
      } catch (const std::exception& fault) {
        crash(delivery.done, fault.what());
      }
    }
    stage_.supervisor.handled(stream_);
  }

  void advance(Delivery& delivery) {
    Append append{.record = {.time = stage_.clock.now(),
                             .rules = rules_version,
                             .stream = stream_,
                             .cause = delivery.cause,
                             .input = std::move(delivery.input)}};
    Record& record = append.record;
    record.result = step(stage_.world, stream_, record.input, record.time);
    tipstaff::apply(stage_.world, stream_, record.result.events, record.time);

    if (!record.result.events.empty() || !armed_for_) arm_timer();
    append.done = std::move(delivery.done);
    send(stage_.journal, std::move(append));
  }

  void crash(const ReplyHandler& done, const std::string& cause) {
    spdlog::error("{} crashed and will be rebuilt: {}", to_string(stream_), cause);
    rebuilding_ = true;
    quiet_until_ = stage_.clock.now() + pause_after_crash;
    stage_.supervisor.crashed(stream_);
    Audience::answer(done, Refusal{RefusalCode::unavailable, "an internal fault: " + cause});
  }

  void arm_timer() {
    const std::optional<Instant> due = deadline(stage_.world, stream_);
    if (due == armed_for_) return;

    armed_for_ = due;
    timer_.reset();
    if (!due) return;

    // Recorded time may be ahead of the wall clock, so only the distance carries over.
    const Duration wait = std::max(*due, quiet_until_) - stage_.clock.now();
    timer_ = stage_.loop.at(stage_.loop.now() + wait, [this] {
      armed_for_.reset();
      stage_.supervisor.deliver(stream_, {.input = tick_input(stream_.machine)});
    });
  }

  Stage& stage_;
  Stream stream_;
  Subscription timer_;
  std::optional<Instant> armed_for_;
  Instant quiet_until_;
  bool rebuilding_ = false;
  std::vector<Delivery> stash_;
};

}  // namespace

PersistentActor spawn_persistent(caf::actor_system& system, Stage& stage, const Stream& stream) {
  return system.spawn<Persistent, caf::hidden + caf::lazy_init>(&stage, stream);
}

}  // namespace tipstaff::actors
