#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <utility>

#include "actors/group_commit.hpp"
#include "actors/protocol.hpp"

namespace tipstaff::actors {
namespace {

// Leaves half of the promised 100 ms for the sync itself.
constexpr Duration sync_delay{50};

/// How long a record that nobody waits for may wait for another, to share its write.
constexpr Duration write_delay{5};

/// Such as the outcome of a request: it changes no state, and nothing follows from it.
bool is_afterword(const Append& append) {
  const Transition& result = append.record.result;
  return !append.done && result.events.empty() && result.messages.empty() && result.notices.empty();
}

/// Orders records, passes on their messages, and commits them in groups. A journal that has failed
/// stays so: recovery spawns another.
class Journal final : public JournalActor::base {
 public:
  Journal(caf::actor_config& config, Stage* stage, bool strict)
      : JournalActor::base{config}, stage_{*stage}, commit_{stage->log, stage->audience, strict} {
    commit_.resume(stage_.audience.released_seq());
  }

  behavior_type make_behavior() override {
    return {
        [this](Append& append) { order(append); },
        [this](Barrier& barrier) {
          if (failure_) return Audience::answer(barrier.done, *failure_);
          commit_.add_barrier(std::move(barrier.done));
          flush_when_idle();
        },
        [this](const Flush&) { flush(); },
        [this](const SyncDue&) {
          sync_timer_.reset();
          overdue_ = true;
          carry_on();
        },
        [this](const Synced& synced) { finish_sync(synced); },
        [this](Drain& drain) {
          drained_ = std::move(drain.done);
          flush_when_idle();
        },
    };
  }

 private:
  /// A message leaves only once its record has its place, so it can never precede that record.
  void order(Append& append) {
    if (failure_) return Audience::answer(append.done, *failure_);

    const bool may_wait = is_afterword(append);
    const Record& record = commit_.add(std::move(append.record), std::move(append.done));
    std::uint32_t slot = 0;
    for (const Message& message : record.result.messages) {
      stage_.supervisor.deliver(message.to, {message.input, Cause{record.seq, slot++}});
    }
    may_wait ? flush_soon() : flush_when_idle();
  }

  /// An earlier write leaves the timer running, since setting one is a system call.
  void flush_soon() {
    if (write_timer_) return;
    write_timer_ = stage_.loop.at(stage_.loop.now() + write_delay, [this] {
      write_timer_.reset();
      flush_when_idle();
    });
  }

  void flush_when_idle() {
    if (std::exchange(flush_coming_, true)) return;
    stage_.supervisor.when_idle([self = JournalActor{this}] { caf::anon_send(self, Flush{}); });
  }

  void flush() {
    flush_coming_ = false;
    if (!failure_) {
      if (const Result<void> written = commit_.write(); !written) fail(written.error());
    }
    carry_on();
  }

  /// Starts the sync that is needed now, or times the one that will be.
  void carry_on() {
    if (syncing_) return;
    if (failure_ || !commit_.has_unsynced()) {
      overdue_ = false;
      if (drained_ && !flush_coming_) stage_.loop.post(std::exchange(drained_, {}));
    } else if (commit_.awaits_sync() || overdue_ || drained_) {
      start_sync();
    } else if (!sync_timer_) {
      sync_timer_ = stage_.loop.at(stage_.loop.now() + sync_delay,
                                   [this] { caf::anon_send(JournalActor{this}, SyncDue{}); });
    }
  }

  void start_sync() {
    syncing_ = true;
    overdue_ = false;
    sync_timer_.reset();

    // The store's thread holds no actor handle, which it might otherwise be the last to drop.
    stage_.log.sync([&loop = stage_.loop, alive = std::weak_ptr{alive_},
                     seq = commit_.written()](const Result<void>& result) {
      loop.post([alive, synced = Synced{seq, result}] {
        if (const auto self = alive.lock()) caf::anon_send(JournalActor{*self}, synced);
      });
    });
  }

  void finish_sync(const Synced& synced) {
    syncing_ = false;
    if (!failure_ && !synced.result) fail(synced.result.error());
    if (!failure_) commit_.synced(synced.seq);
    carry_on();
  }

  void fail(const std::string& cause) {
    stage_.supervisor.store_failed(cause);
    failure_ = stage_.outage;
    commit_.abandon(failure_.value());
  }

  Stage& stage_;
  GroupCommit commit_;
  bool flush_coming_ = false;
  bool syncing_ = false;
  bool overdue_ = false;
  Subscription write_timer_;
  Subscription sync_timer_;
  std::optional<Refusal> failure_;
  std::function<void()> drained_;
  std::shared_ptr<Journal*> alive_ = std::make_shared<Journal*>(this);
};

}  // namespace

JournalActor spawn_journal(caf::actor_system& system, Stage& stage, bool strict) {
  return system.spawn<Journal, caf::hidden>(&stage, strict);
}

}  // namespace tipstaff::actors
