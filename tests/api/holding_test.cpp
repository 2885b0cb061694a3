// What the daemon does for a capability over time, on a clock that the test moves.
#include "kernel/base/sha256.hpp"
#include "tests/actors/fakes.hpp"
#include "tests/api/daemon.hpp"

namespace tipstaff::test {
namespace {

/// Nothing is ever read or written in it.
class StillFiles final : public actors::FileSystem {
 public:
  [[nodiscard]] std::optional<std::string> real_path(const std::string& path) const override {
    return path;
  }
  [[nodiscard]] Answer<actors::FileRoot> admit(const policy::Policy& /*policy*/,
                                               actors::FileRoot root,
                                               const std::string& /*workspace*/) const override {
    return root;
  }
  actors::FileWatch watch(const actors::WatchOrder& /*order*/,
                          std::function<void(const actors::Sighting&)> /*seen*/) override {
    return {};
  }
  void drain() override {}
  void sweep(actors::SweepOrder /*order*/,
             std::function<void(std::vector<std::string>)> found) override {
    found({});
  }
  void perform(actors::FileJob /*job*/, std::function<void(actors::FileReport)> /*done*/) override {
    FAIL("no file tool is used here");
  }
};

struct HeldExec {
  HeldExec() {
    person.launch({"a"}, std::nullopt, {.command = {{"sleep"}}},
                  [this](const auto& launched) { exec = must(launched).exec; });
    loop.run();
    exec->start(must<void>);
    loop.run();
  }

  ~HeldExec() {
    exec.reset();
    loop.run();
  }

  void pass_minutes(int minutes) {
    for (int second = 0; second < minutes * 60; second += 10) {
      loop.run(std::chrono::seconds{10});
    }
  }

  ManualLoop loop;
  MemoryLog log;
  std::unique_ptr<actors::Runtime> runtime = actors::Runtime::start(loop, log).value();
  NoEgress egress;
  capabilities::PersonLock lock{loop, sha256("key"), {}};
  MemoryVault vault;
  StillFiles files;
  capabilities::PrivateFiles private_files{*runtime, files};
  capabilities::Services services{.runtime = *runtime,
                                  .egress = egress,
                                  .person_lock = lock,
                                  .vault = vault,
                                  .files = &files,
                                  .private_files = &private_files};
  capabilities::Person person{services, "test"};
  std::shared_ptr<capabilities::Exec> exec;
};

}  // namespace

TEST_CASE("a command's lease stays held while its launcher is there, and ends after it has gone") {
  HeldExec held;

  held.pass_minutes(10);
  REQUIRE(held.runtime->world().leases.size() == 1);
  CHECK(held.runtime->world().leases.begin()->second.phase == lease::Phase::held);

  held.exec.reset();
  held.pass_minutes(10);
  CHECK(held.runtime->world().execs.empty());
  CHECK(held.runtime->world().leases.empty());
}

TEST_CASE("an outage refuses everything, and a running command outlasts it") {
  HeldExec held;
  held.log.broken = true;
  held.pass_minutes(2);

  Answer<std::vector<api::Pending>> listed;
  held.person.approvals({}, [&](auto answer) { listed = std::move(answer); });
  held.loop.run();
  CHECK(refusal_of(listed) == RefusalCode::unavailable);
  CHECK_THAT(listed.error().message, contains("the disk is full"));

  held.log.broken = false;
  held.pass_minutes(10);
  CHECK(held.runtime->world().execs.size() == 1);
}

}  // namespace tipstaff::test
