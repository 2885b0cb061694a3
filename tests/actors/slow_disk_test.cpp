#include "actors/runtime.hpp"
#include "tests/actors/fakes.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

/// The real actors over a log whose syncs end only when the test says so.
struct SlowDisk {
  SlowDisk() {
    loop.run();
    log.slow = true;
  }

  /// Traffic that is settled at once, and so waits only for the write.
  void send() {
    runtime->submit(gate_stream({"a"}), gate::Input{gate::Judge{{"r"}, {}, Malformed{}}},
                    [this](const Reply& reply) {
                      const auto* refusal = std::get_if<Refusal>(&reply);
                      ++(refusal == nullptr ? released : refused);
                    });
  }

  void pass(Duration time, Duration step = Duration{10}) {
    for (loop.run(); time > Duration{}; time -= step) {
      loop.run(step);
    }
  }

  void finish_sync() {
    log.finish_sync({});
    loop.run();
  }

  ManualLoop loop;
  MemoryLog log;
  std::unique_ptr<actors::Runtime> runtime = actors::Runtime::start(loop, log).value();
  int released = 0;
  int refused = 0;
};

}  // namespace

TEST_CASE_METHOD(SlowDisk, "traffic gets no more than 100 ms ahead of the disk") {
  for (int at = 0; at < 50; ++at) {
    send();
    pass(Duration{10});
  }
  CHECK(released == 11);

  finish_sync();
  finish_sync();
  CHECK(released == 50);

  send();
  loop.run();
  CHECK(released == 51);
}

TEST_CASE_METHOD(SlowDisk, "what is written during a sync does not wait anew for the next") {
  send();
  pass(Duration{50});
  REQUIRE(log.syncs == 1);

  send();
  pass(Duration{40});
  finish_sync();
  pass(Duration{10});
  CHECK(log.syncs == 2);
}

TEST_CASE_METHOD(SlowDisk, "a sync that does not end is an outage, until it does") {
  send();
  pass(std::chrono::seconds{1});
  send();
  pass(std::chrono::seconds{8});
  CHECK_FALSE(runtime->outage());

  pass(std::chrono::seconds{3});
  CHECK(refused == 1);
  pass(std::chrono::seconds{5});
  CHECK_THAT(runtime->outage().value(), contains("has not finished a sync in 10 seconds"));

  log.slow = false;
  finish_sync();
  pass(std::chrono::seconds{1});
  send();
  loop.run();
  CHECK(released == 2);
}

TEST_CASE_METHOD(SlowDisk, "slow syncs that do end, and a clock that jumps, are no outage") {
  for (int round = 0; round < 4; ++round) {
    send();
    pass(std::chrono::seconds{5});
    loop.run(std::chrono::hours{1});
    finish_sync();
  }
  CHECK(released == 4);
  CHECK_FALSE(runtime->outage());
}

TEST_CASE_METHOD(SlowDisk, "inputs do not pile up behind a stalled sync") {
  send();
  pass(std::chrono::seconds{3});
  for (int thousands = 0; thousands < 40; ++thousands) {
    for (int at = 0; at < 1000; ++at) {
      send();
    }
    loop.run();
  }

  CHECK(refused == 40'000);
  CHECK(log.records.size() < 34'000);
  CHECK_THAT(runtime->outage().value(), contains("inputs are waiting for the disk"));
}

}  // namespace tipstaff::test
