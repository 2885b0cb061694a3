// The running actors, as adapters see them. There is no CAF in this header.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "actors/ports/log.hpp"
#include "actors/ports/loop.hpp"
#include "kernel/machine/world.hpp"

namespace tipstaff::actors {

using ReplyHandler = std::function<void(const Reply&)>;

struct RuntimeOptions {
  /// Every effect waits for fsync, even that of traffic which a rule settles.
  bool strict_durability = false;
};

/// Everything here is called on the loop's thread, and every handler runs there, never from inside
/// the call that registered it. The loop and the log must outlive the runtime.
class Runtime {
 public:
  /// Recovers from the log, respawns the unfinished actors and re-sends undelivered messages.
  static Result<std::unique_ptr<Runtime>> start(Loop& loop, Log& log, RuntimeOptions options = {});

  virtual ~Runtime() = default;

  /// Gives an input to an actor. Inputs to one actor are taken in order, and those submitted in one
  /// turn of the loop share a write and an fsync. `done`, if given, is called exactly once: after
  /// the record is in the log, or with an `unavailable` refusal.
  virtual void submit(Stream to, Input input, ReplyHandler done = {}) = 0;

  /// Hears the notices about an attempt or a session, each after its record is in the log. If the
  /// store fails, every watcher hears an `unavailable` refusal.
  [[nodiscard]] virtual Subscription watch(std::string subject, ReplyHandler heard) = 0;

  /// Sees every record, in order, once it is in the log.
  [[nodiscard]] virtual Subscription follow(std::function<void(const Record&)> seen) = 0;

  /// For whoever learns of a taint before the gate does. `look` runs ahead of every `submit`, so
  /// what it submits is taken first.
  [[nodiscard]] virtual Subscription before_inputs(std::function<void()> look) = 0;

  /// Runs those now. It comes before anything leaves that no verdict stands in front of.
  virtual void catch_up() = 0;

  /// Tells the watchers of `forewarning_of(agent)`, at once, that a raise is on its way.
  virtual void forewarn(const AgentName& agent) = 0;

  /// The actors' present state, good until control returns to the loop. It may be ahead of the log:
  /// show it to nobody before `when_recorded`.
  [[nodiscard]] virtual const World& world() const = 0;

  /// Calls back with `Done` once every step taken so far is in the log, or with a refusal.
  virtual void when_recorded(ReplyHandler done) = 0;

  /// The last record whose effects have been released.
  [[nodiscard]] virtual std::uint64_t recorded_seq() const = 0;

  /// Why everything is being refused, while it is.
  [[nodiscard]] virtual std::optional<std::string> outage() const = 0;

  /// Refuses further inputs, writes and syncs what is queued, and then calls back.
  virtual void stop(std::function<void()> stopped) = 0;

  [[nodiscard]] virtual Loop& loop() = 0;
  [[nodiscard]] virtual Log& log() = 0;
};

std::string forewarning_of(const AgentName& agent);

/// A random id for an attempt or a session. It names a thing and grants nothing.
std::string fresh_id();

}  // namespace tipstaff::actors
