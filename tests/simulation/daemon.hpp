#pragma once

#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "actors/group_commit.hpp"
#include "actors/record_clock.hpp"
#include "tests/actors/fakes.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/simulation/faults.hpp"

namespace tipstaff::simulation {

/// The real state machines, group commit and clock, with every choice that a scheduler or a disk
/// would make left to the caller.
class Daemon {
 public:
  /// `released` sees a record when its outward effects are let out.
  Daemon(Fault fault, std::function<void(const Record&)> released);

  void submit(const Stream& to, Input input);

  /// Lets one actor take one message. Only those from one sender to one receiver keep their order.
  bool deliver_one(Dice& dice);

  /// Fires the earliest timer, if it is due.
  bool fire_timer();
  [[nodiscard]] std::optional<Instant> next_timer() const;

  void write();
  void sync();

  /// False when there was nothing to write. Otherwise the write has failed, and the daemon must
  /// `crash` to recover.
  bool fail_write();

  /// Loses everything in memory, and `lost` of the records that were written but not synced.
  void crash(std::size_t lost);

  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const std::vector<Record>& written() const { return log_.records; }
  [[nodiscard]] std::size_t synced() const { return synced_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] Instant now() { return clock_.now(); }
  void move_wall_clock(Duration by) { loop_.wall += by; }

 private:
  struct Mail {
    std::optional<Stream> from;
    Stream to;
    Input input;
    std::optional<Cause> cause;
  };

  void take(Mail mail);
  void set_timer(const Stream& stream);

  Fault fault_;
  std::function<void(const Record&)> released_;
  test::ManualLoop loop_;
  test::MemoryLog log_;
  std::size_t synced_ = 0;
  actors::RecordClock clock_{loop_};
  actors::Audience audience_;
  actors::Subscription following_;
  std::optional<actors::GroupCommit> commit_;
  World world_;
  std::list<Mail> mail_;
  ByStream<Instant> timers_;
  std::uint64_t steps_ = 0;
};

}  // namespace tipstaff::simulation
