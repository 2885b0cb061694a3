// The typed interfaces of the two kinds of actor, and the stage that they share.
#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "actors/audience.hpp"
#include "actors/record_clock.hpp"
#include "actors/runtime.hpp"

namespace tipstaff::actors {

/// An input for a state machine.
struct Delivery {
  Input input;
  std::optional<Cause> cause;
  ReplyHandler done;
};

/// A crashed actor's state has been read back from the log.
struct Rebuilt {};

/// A record that needs its place in the log.
struct Append {
  Record record;
  ReplyHandler done;
};

struct Barrier {
  ReplyHandler done;
};

/// The actors have gone quiet: write the group.
struct Flush {};

/// It is time to sync what nobody is waiting for.
struct SyncDue {};

struct Synced {
  std::uint64_t seq = 0;
  Result<void> result;
};

/// Write and sync everything, then call back.
struct Drain {
  std::function<void()> done;
};

}  // namespace tipstaff::actors

// Messages never leave the process, so they need no serialisation.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Delivery)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Rebuilt)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Append)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Barrier)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Flush)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::SyncDue)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Synced)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(tipstaff::actors::Drain)

namespace tipstaff::actors {

using PersistentActor = caf::typed_actor<caf::reacts_to<Delivery>, caf::reacts_to<Rebuilt>>;

using JournalActor =
    caf::typed_actor<caf::reacts_to<Append>, caf::reacts_to<Barrier>, caf::reacts_to<Flush>,
                     caf::reacts_to<SyncDue>, caf::reacts_to<Synced>, caf::reacts_to<Drain>>;

/// What the actors need of the one who spawned them.
class Supervisor {
 public:
  virtual ~Supervisor() = default;

  /// Spawns the stream's actor if it has none.
  virtual void deliver(const Stream& to, Delivery delivery) = 0;

  /// The actor has dealt with one delivery. A finished actor with no more of them is let go.
  virtual void handled(const Stream& stream) = 0;

  /// The actor's state can no longer be trusted. It gets `Rebuilt` when it can go on.
  virtual void crashed(const Stream& stream) = 0;

  /// The actors are ahead of a log that cannot be written. Everything is refused from now on.
  virtual void store_failed(const std::string& cause) = 0;

  virtual void when_idle(std::function<void()> work) = 0;
};

/// Shared by all actors, which run on one thread. Each changes only its own stream's state.
struct Stage {
  Supervisor& supervisor;
  Loop& loop;
  Log& log;
  RecordClock clock;
  World world;
  Audience audience;
  JournalActor journal;
  /// Why everything is being refused, while it is.
  std::optional<Refusal> outage;
  /// The log has been asked for a sync, and has not called back.
  bool syncing = false;
};

/// The one actor that hosts every state machine.
PersistentActor spawn_persistent(caf::actor_system& system, Stage& stage, const Stream& stream);

/// Continues a log that ends at the audience's `released_seq`.
JournalActor spawn_journal(caf::actor_system& system, Stage& stage, bool strict);

}  // namespace tipstaff::actors
