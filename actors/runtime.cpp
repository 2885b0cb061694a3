#include "actors/runtime.hpp"

#include <openssl/rand.h>
#include <spdlog/spdlog.h>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

#include <array>
#include <stdexcept>
#include <utility>

#include "actors/protocol.hpp"
#include "actors/scheduler.hpp"
#include "actors/sleepers.hpp"
#include "kernel/base/id.hpp"

namespace tipstaff::actors {
namespace {

constexpr Duration retry_delay = std::chrono::seconds{1};

struct OnLoopConfig : caf::actor_system_config {
  OnLoopConfig(Loop& loop, Scheduler*& made) {
    set("logger.file-verbosity", caf::atom("quiet"));
    set("logger.console-verbosity", caf::atom("quiet"));
    module_factories.emplace_back(
        [&](caf::actor_system& system) { return made = new Scheduler{system, loop}; });
  }
};

/// Whether the stream does without an actor between its inputs. Those have two or three, which may
/// be days apart.
bool sleeps(const Stream& stream) {
  return stream.machine == Machine::approval;
}

/// Spawns, finds, rebuilds and retires the actors.
class SupervisedRuntime final : public Runtime, private Supervisor {
 public:
  SupervisedRuntime(Loop& loop, Log& log, RuntimeOptions options)
      : options_{options},
        stage_{.supervisor = *this, .loop = loop, .log = log, .clock = RecordClock{loop}},
        config_{loop, scheduler_},
        system_{config_},
        sleepers_{loop, stage_.clock, [this](const Stream& stream) { wake(stream); }} {}

  ~SupervisedRuntime() override {
    children_.clear();
    stage_.journal = nullptr;
  }

  /// Takes up from the log as a new daemon would. Outward effects are not repeated.
  Result<void> recover() {
    Result<History> history = stage_.log.recover();
    if (!history) return failure(history.error());

    children_.clear();
    sleepers_.clear();
    stage_.world = std::move(history->world);
    stage_.clock.advance_to(history->time);
    stage_.audience.skip_to(history->seq);
    stage_.outage.reset();
    stage_.journal = spawn_journal(system_, stage_, options_.strict_durability);

    // The restart comes first, so that no approval is spent on a client that has gone.
    for (const Stream& stream : live_streams(stage_.world)) {
      if (sleeps(stream)) {
        put_to_sleep(stream);
      } else {
        child_of(stream);
      }
      if (auto input = restart_input(stage_.world, stream)) deliver(stream, {std::move(*input)});
    }
    for (auto& [cause, message] : history->undelivered) {
      deliver(message.to, {std::move(message.input), Cause{cause.first, cause.second}});
    }
    return {};
  }

  void submit(Stream to, Input input, ReplyHandler done) override {
    catch_up();
    if (const std::optional<Refusal> refusal = present_refusal()) {
      return stage_.loop.post(
          [done = std::move(done), refusal] { Audience::answer(done, *refusal); });
    }
    deliver(to, {.input = std::move(input), .done = std::move(done)});
  }

  Subscription watch(std::string subject, ReplyHandler heard) override {
    return stage_.audience.watch(std::move(subject), std::move(heard));
  }

  Subscription follow(std::function<void(const Record&)> seen) override {
    return stage_.audience.follow(std::move(seen));
  }

  Subscription before_inputs(std::function<void()> look) override {
    const auto kept = std::make_shared<std::function<void()>>(std::move(look));
    lookouts_.push_back(kept);
    return kept;
  }

  void catch_up() override {
    if (std::exchange(catching_up_, true)) return;
    const auto finish = [](bool* busy) { *busy = false; };
    const std::unique_ptr<bool, decltype(finish)> finishing{&catching_up_, finish};

    for (const auto& lookout : lookouts_) {
      if (const auto look = lookout.lock()) (*look)();
    }
  }

  void forewarn(const AgentName& agent) override {
    stage_.audience.tell_watchers(forewarning_of(agent), Done{});
  }

  void when_recorded(ReplyHandler done) override {
    caf::anon_send(stage_.journal, Barrier{std::move(done)});
  }

  std::optional<std::string> outage() const override {
    if (!stage_.outage) return std::nullopt;
    return stage_.outage->message;
  }

  void stop(std::function<void()> stopped) override {
    stopping_ = true;
    retry_.reset();
    caf::anon_send(stage_.journal, Drain{std::move(stopped)});
  }

  const World& world() const override { return stage_.world; }
  std::uint64_t recorded_seq() const override { return stage_.audience.released_seq(); }
  Loop& loop() override { return stage_.loop; }
  Log& log() override { return stage_.log; }

 private:
  struct Child {
    PersistentActor actor;
    /// Messages that it has been sent and has not dealt with.
    std::size_t due = 0;
    /// It holds back its next tick, which it would forget if it slept.
    bool has_crashed = false;
  };

  std::optional<Refusal> present_refusal() const {
    if (stopping_) return Refusal{RefusalCode::unavailable, "the daemon is stopping"};
    return stage_.outage;
  }

  Child& child_of(const Stream& stream) {
    Child& child = children_[stream];
    if (child.actor) return child;

    if (const auto due = sleeps(stream) ? deadline(stage_.world, stream) : std::nullopt) {
      sleepers_.remove(*due, stream);
    }
    child.actor = spawn_persistent(system_, stage_, stream);
    return child;
  }

  /// In an outage a tick would be refused and come again at once. Recovery sets every deadline
  /// anew.
  void put_to_sleep(const Stream& stream) {
    const std::optional<Instant> due = deadline(stage_.world, stream);
    if (!due || stage_.outage) return;

    // Only its own actor can take a stream out of the world, so that key outlasts the sleep.
    sleepers_.add(*due, stage_.world.approvals.find(stream)->first);
  }

  /// Not in an outage: a tick still in a mailbox at recovery would end a stream that sleeps anew.
  void wake(const Stream& stream) {
    if (!stage_.outage) deliver(stream, {.input = tick_input(stream.machine)});
  }

  void deliver(const Stream& to, Delivery delivery) override {
    Child& child = child_of(to);
    ++child.due;
    caf::anon_send(child.actor, std::move(delivery));
  }

  void handled(const Stream& stream) override {
    const auto child = children_.find(stream);
    if (child == children_.end() || --child->second.due > 0) return;
    if (sleeps(stream) && !child->second.has_crashed) {
      put_to_sleep(stream);
      children_.erase(child);
    } else if (!is_live(stage_.world, stream)) {
      children_.erase(child);
    }
  }

  void crashed(const Stream& stream) override {
    Child& child = child_of(stream);
    ++child.due;
    child.has_crashed = true;
    when_recorded([this, stream, actor = child.actor](const Reply& recorded) {
      if (std::holds_alternative<Done>(recorded)) rebuild(stream);
      caf::anon_send(actor, Rebuilt{});
    });
  }

  void rebuild(const Stream& stream) {
    const Result<History> history = stage_.log.recover();
    if (!history) return store_failed(history.error());
    adopt(stage_.world, stream, history->world);
  }

  void store_failed(const std::string& cause) override {
    if (stage_.outage) return;
    spdlog::error("refusing everything until the log can be written: {}", cause);
    stage_.outage = {RefusalCode::unavailable, "the log cannot be written: " + cause};
    stage_.audience.tell_all_watchers(*stage_.outage);
    retry_later();
  }

  void retry_later() {
    if (stopping_) return;
    retry_ = stage_.loop.at(stage_.loop.now() + retry_delay, [this] {
      // An actor whose timer fired in this same turn must take its tick before it is replaced.
      when_idle([this] { retry(); });
    });
  }

  void retry() {
    if (stopping_) return;
    // Recovery would wait for that sync, and the loop with it.
    if (stage_.syncing || !recover()) return retry_later();
    spdlog::info("the log can be written again");
  }

  void when_idle(std::function<void()> work) override { scheduler_->when_idle(std::move(work)); }

  RuntimeOptions options_;
  Stage stage_;
  Scheduler* scheduler_ = nullptr;
  OnLoopConfig config_;
  caf::actor_system system_;
  ByStream<Child> children_;
  Sleepers sleepers_;
  Subscription retry_;
  std::vector<std::weak_ptr<std::function<void()>>> lookouts_;
  bool catching_up_ = false;
  bool stopping_ = false;
};

}  // namespace

Result<std::unique_ptr<Runtime>> Runtime::start(Loop& loop, Log& log, RuntimeOptions options) {
  auto runtime = std::make_unique<SupervisedRuntime>(loop, log, options);
  if (auto recovered = runtime->recover(); !recovered) return failure(recovered.error());
  return runtime;
}

std::string forewarning_of(const AgentName& agent) {
  return "forewarning/" + agent.text;
}

std::string fresh_id() {
  // Every request takes an id, and one call of the generator costs as much as many ids.
  thread_local std::array<unsigned char, 256 * id_length> pool;
  thread_local std::size_t used = pool.size();
  if (used == pool.size()) {
    if (RAND_bytes(pool.data(), static_cast<int>(pool.size())) != 1) {
      throw std::runtime_error("OpenSSL has no random bytes");
    }
    used = 0;
  }
  const auto* bytes = reinterpret_cast<const char*>(pool.data() + used);
  used += id_length;
  return id_from({bytes, id_length});
}

}  // namespace tipstaff::actors
