#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <utility>

#include "actors/disk_lag.hpp"
#include "actors/group_commit.hpp"
#include "actors/protocol.hpp"

namespace tipstaff::actors {
namespace {

/// Messages and ticks come of the state, which bounds them.
bool is_from_outside(const Record& record) {
  const Machine machine = record.stream.machine;
  return !record.cause && (machine == Machine::registry || record.input != tick_input(machine));
}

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
          if (lag_.is_stalled()) lag_.queued();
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
    if (lag_.is_behind(record.time)) commit_.hold_back();
    if (lag_.is_stalled() && is_from_outside(record)) lag_.queued();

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
    check_lag();
    if (!failure_) {
      const std::uint64_t before = commit_.written();
      if (const Result<void> written = commit_.write(); !written) fail(written.error());
      if (commit_.written() > before) lag_.wrote(stage_.clock.now());
    }
    carry_on();
  }

  /// Starts the sync that is needed now, or times the one that will be.
  void carry_on() {
    if (stage_.syncing) return;
    if (failure_ || !commit_.has_unsynced()) {
      overdue_ = false;
      if (drained_ && !flush_coming_) stage_.loop.post(std::exchange(drained_, {}));
    } else if (commit_.awaits_sync() || overdue_ || drained_) {
      start_sync();
    } else if (!sync_timer_) {
      sync_timer_ = stage_.loop.at(stage_.loop.now() + lag_.sync_due_in(stage_.clock.now()),
                                   [this] { caf::anon_send(JournalActor{this}, SyncDue{}); });
    }
  }

  void start_sync() {
    stage_.syncing = true;
    overdue_ = false;
    sync_timer_.reset();
    lag_.sync_began();
    if (!watchdog_) watch_sync();

    // The store's thread holds no actor handle, which it might otherwise be the last to drop.
    stage_.log.sync([&loop = stage_.loop, alive = std::weak_ptr{alive_},
                     seq = commit_.written()](const Result<void>& result) {
      loop.post([alive, synced = Synced{seq, result}] {
        if (const auto self = alive.lock()) caf::anon_send(JournalActor{*self}, synced);
      });
    });
  }

  /// One timer serves many syncs, and lapses when it finds none under way.
  void watch_sync() {
    watchdog_ = stage_.loop.at(stage_.loop.now() + DiskLag::tick_interval, [this] {
      if (!stage_.syncing || failure_) return watchdog_.reset();
      lag_.tick();
      flush_when_idle();
      watch_sync();
    });
  }

  void check_lag() {
    if (const auto cause = lag_.failure(); cause && !failure_) fail(*cause);
  }

  void finish_sync(const Synced& synced) {
    stage_.syncing = false;
    lag_.sync_ended();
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
  bool overdue_ = false;
  Subscription write_timer_;
  DiskLag lag_;
  Subscription sync_timer_;
  Subscription watchdog_;
  std::optional<Refusal> failure_;
  std::function<void()> drained_;
  std::shared_ptr<Journal*> alive_ = std::make_shared<Journal*>(this);
};

}  // namespace

JournalActor spawn_journal(caf::actor_system& system, Stage& stage, bool strict) {
  return system.spawn<Journal, caf::hidden>(&stage, strict);
}

}  // namespace tipstaff::actors
