#include "actors/runtime.hpp"

#include <algorithm>

#include "actors/record_clock.hpp"
#include "kernel/net/request.hpp"
#include "tests/actors/fakes.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

/// The real actors on a loop and a log that the test controls.
class Daemon {
 public:
  explicit Daemon(actors::RuntimeOptions options = {}) : options_{options} { restart(); }

  void restart() {
    runtime.reset();
    runtime = actors::Runtime::start(loop, log, options_).value();
    loop.run();
  }

  /// The reply appears in the result once it is released.
  std::shared_ptr<std::optional<Reply>> submit(const Stream& to, const Input& input) const {
    auto slot = std::make_shared<std::optional<Reply>>();
    runtime->submit(to, input, [slot](const Reply& reply) { *slot = reply; });
    return slot;
  }

  /// A malformed action is settled at once; a request is held.
  [[nodiscard]] auto judge(const std::string& attempt, const Action& action) const {
    return submit(gate_stream(agent), gate::Input{gate::Judge{{attempt}, {}, action}});
  }

  void ask(const std::string& attempt, const std::string& path = "/") {
    const auto reply = judge(attempt, net::parse_url("GET", "https://api.test" + path).value());
    loop.run();
    REQUIRE(std::get<Verdict>(reply->value()).outcome == Outcome::ask);
    watch = runtime->watch(attempt, [this](const Reply& notice) { notices.push_back(notice); });
  }

  auto approve(const std::string& id) const {
    return submit(approval_stream(agent, {id}), approval::Input{approval::Decide{.approve = true}});
  }

  const AgentName agent{"a"};
  ManualLoop loop;
  MemoryLog log;
  std::unique_ptr<actors::Runtime> runtime;
  std::vector<Reply> notices;
  actors::Subscription watch;

 private:
  actors::RuntimeOptions options_;
};

bool is_unavailable(const std::optional<Reply>& reply) {
  const auto* refusal = reply ? std::get_if<Refusal>(&*reply) : nullptr;
  return refusal != nullptr && refusal->code == RefusalCode::unavailable;
}

}  // namespace

TEST_CASE("an approved request is released only after its spend is synced") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.log.slow = true;

  const auto answer = daemon.approve("r1");
  daemon.loop.run(seconds{1});
  CHECK_FALSE(answer->has_value());
  CHECK(daemon.notices.empty());

  daemon.log.finish_sync({});
  daemon.loop.run();
  CHECK(std::holds_alternative<Done>(answer->value()));
  REQUIRE(daemon.notices.size() == 1);
  CHECK(std::get<Verdict>(daemon.notices[0]).outcome == Outcome::allow);
}

TEST_CASE("settled traffic shares one write, does not wait for the sync, and is synced soon") {
  Daemon daemon;
  const auto first = daemon.judge("r1", Malformed{});
  const auto second = daemon.judge("r2", Malformed{});
  daemon.loop.run();

  CHECK((first->has_value() && second->has_value()));
  CHECK(daemon.log.records.size() == 2);
  CHECK(daemon.log.writes == 1);
  CHECK(daemon.log.syncs == 0);

  daemon.loop.run(Duration{99});
  CHECK(daemon.log.syncs == 1);
  daemon.loop.run(minutes{10});
  CHECK(daemon.log.syncs == 1);
}

TEST_CASE("an outcome shares the next write, and is written soon if there is none") {
  Daemon daemon;
  const auto finish = [&](const std::string& attempt) {
    daemon.runtime->submit(gate_stream(daemon.agent), gate::Input{gate::Finish{{attempt}}});
    daemon.loop.run();
  };

  finish("r1");
  const auto next = daemon.judge("r2", Malformed{});
  daemon.loop.run();
  CHECK(next->has_value());
  CHECK(daemon.log.records.size() == 2);
  CHECK(daemon.log.writes == 1);

  daemon.loop.run(seconds{1});
  finish("r2");
  daemon.loop.run(Duration{5});
  CHECK(daemon.log.records.size() == 3);
  daemon.loop.run(Duration{50});
  CHECK(daemon.log.syncs == 2);

  finish("r3");
  daemon.runtime->stop([] {});
  daemon.loop.run();
  CHECK(daemon.log.records.size() == 4);
}

TEST_CASE("with strict durability settled traffic waits for the sync") {
  Daemon daemon{{.strict_durability = true}};
  daemon.log.slow = true;
  const auto reply = daemon.judge("r1", Malformed{});
  daemon.loop.run();
  CHECK_FALSE(reply->has_value());

  daemon.log.finish_sync({});
  daemon.loop.run();
  CHECK(reply->has_value());
}

TEST_CASE("traffic and reads wait behind an earlier record that needs a sync") {
  Daemon daemon;
  daemon.log.slow = true;
  daemon.submit(gate_stream(daemon.agent), gate::Input{gate::OpenSession{.id = {"s"}}});
  daemon.loop.run();

  const auto traffic = daemon.judge("r1", Malformed{});
  bool recorded = false;
  daemon.runtime->when_recorded([&](const Reply&) { recorded = true; });
  daemon.loop.run();
  CHECK_FALSE((traffic->has_value() || recorded));
  CHECK(daemon.runtime->recorded_seq() == 0);

  daemon.log.finish_sync({});
  daemon.loop.run();
  CHECK((traffic->has_value() && recorded));
  CHECK(daemon.runtime->recorded_seq() == 2);
}

TEST_CASE("a launch and all that follows from it share one sync") {
  Daemon daemon;
  daemon.submit(registry_stream(), registry::Input{registry::AddAgent{daemon.agent}});
  const auto reply = daemon.submit(gate_stream(daemon.agent),
                                   gate::Input{gate::Launch{.exec = {"e"}, .session = {{"s"}}}});
  daemon.loop.run();

  CHECK(std::get<Verdict>(reply->value()).outcome == Outcome::allow);
  CHECK(daemon.log.records.size() == 4);
  CHECK(daemon.log.syncs == 1);
}

TEST_CASE("after a failed write everything is refused until the store is healthy") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.log.broken = true;

  const auto lost = daemon.approve("r1");
  daemon.loop.run();
  const auto later = daemon.judge("r2", Malformed{});
  daemon.loop.run(seconds{5});
  CHECK(is_unavailable(*lost));
  CHECK(is_unavailable(*later));
  CHECK(is_unavailable(daemon.notices.at(0)));
  CHECK_THAT(daemon.runtime->outage().value(), contains("the disk is full"));

  daemon.log.broken = false;
  daemon.loop.run(seconds{1});
  CHECK_FALSE(daemon.runtime->outage());

  // The approval that never reached the log has been forgotten with it.
  CHECK_FALSE(daemon.runtime->world().approvals.begin()->second.approved);
  const auto again = daemon.approve("r1");
  daemon.loop.run();
  CHECK(std::holds_alternative<Done>(again->value()));
}

TEST_CASE("a failed sync releases nothing") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.log.slow = true;
  const auto answer = daemon.approve("r1");
  daemon.loop.run();

  daemon.log.finish_sync(failure("input/output error"));
  daemon.loop.run();
  CHECK(is_unavailable(*answer));
  REQUIRE(daemon.notices.size() == 1);
  CHECK(is_unavailable(daemon.notices[0]));
}

TEST_CASE("a respawned approval keeps its original deadline") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.loop.run(minutes{1});
  daemon.restart();

  daemon.loop.run(seconds{59});
  CHECK(daemon.runtime->world().approvals.size() == 1);
  daemon.loop.run(seconds{1});
  CHECK(live_streams(daemon.runtime->world()).empty());
}

TEST_CASE("waiting approvals expire one by one, each at its own deadline") {
  Daemon daemon;
  for (int at = 0; at < 300; ++at) {
    daemon.ask("r" + std::to_string(at), "/" + std::to_string(at));
  }
  daemon.loop.run(seconds{30});
  daemon.ask("late", "/late");

  daemon.loop.run(seconds{89});
  CHECK(daemon.runtime->world().approvals.size() == 301);
  daemon.loop.run(seconds{1});
  CHECK(daemon.runtime->world().approvals.size() == 1);
  daemon.loop.run(seconds{30});
  CHECK(daemon.runtime->world().approvals.empty());
}

TEST_CASE("an approval that falls due during an outage expires once the store is healthy") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.log.broken = true;
  std::ignore = daemon.judge("r2", Malformed{});
  daemon.loop.run();
  daemon.loop.run(minutes{3});

  daemon.log.broken = false;
  daemon.loop.run(seconds{1});
  CHECK(daemon.runtime->world().approvals.empty());
}

TEST_CASE("recovery sends a message again only if its receiver has no record of it") {
  Daemon daemon;
  daemon.ask("r1");
  daemon.log.records.resize(1);
  daemon.restart();
  daemon.restart();

  const auto opens = std::ranges::count_if(daemon.log.records, [](const Record& record) {
    return record.stream.machine == Machine::approval && record.cause == Cause{1, 0};
  });
  CHECK(opens == 1);
  CHECK(daemon.runtime->world().approvals.size() == 1);
}

TEST_CASE("a crashed actor refuses its input, is rebuilt from the log, and takes the next one") {
  Daemon daemon;
  daemon.ask("r1");

  // Damage that only a rebuild can undo, and then an input that no approval can take.
  const_cast<World&>(daemon.runtime->world()).approvals.begin()->second.approved = true;
  const auto fatal =
      daemon.submit(approval_stream(daemon.agent, {"r1"}), tick_input(Machine::hold));
  const auto next = daemon.approve("r1");
  daemon.loop.run();

  CHECK(is_unavailable(*fatal));
  CHECK(std::holds_alternative<Done>(next->value()));
  CHECK(std::get<Verdict>(daemon.notices.at(0)).outcome == Outcome::allow);
}

TEST_CASE("stopping syncs what is queued and refuses the rest") {
  Daemon daemon;
  const auto queued = daemon.judge("r1", Malformed{});
  bool stopped = false;
  daemon.runtime->stop([&] { stopped = true; });
  const auto late = daemon.judge("r2", Malformed{});
  daemon.loop.run();

  CHECK(stopped);
  CHECK(std::holds_alternative<Verdict>(queued->value()));
  CHECK(is_unavailable(*late));
  CHECK(daemon.log.records.size() == 1);
  CHECK(daemon.log.syncs == 1);
}

TEST_CASE("recorded time runs on when the wall clock is set back, and rejoins it later") {
  ManualLoop loop;
  actors::RecordClock clock{loop};
  const Instant before = clock.now();

  loop.wall -= minutes{60};
  CHECK(clock.now() == before);
  loop.wall += minutes{10};
  CHECK(clock.now() == before + minutes{9});
  loop.wall += minutes{600};
  CHECK(clock.now() == loop.wall);
}

}  // namespace tipstaff::test
