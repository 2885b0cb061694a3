#include "adapters/store/snapshot.hpp"

#include "adapters/store/backup.hpp"
#include "adapters/store/index.hpp"
#include "replay/verify.hpp"
#include "replay/why.hpp"
#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

/// A log that is past its first snapshot, with something of each kind live across it.
struct Long : test::Stage {
  Long() {
    early = get("evil.test");
    answer(get("deploy.test"), true, Scope::day);
    while (seq() < store::records_per_span - 30) {
      tell(gate::Tick{});
    }
    tell(gate::Launch{{fresh_id()}, {.id = {fresh_id()}, .by = Principal::person}, {{"make"}}});
    taint();
    held = post("paste.test", "notes");
    pad_to(store::records_per_span + 10);
    close();
  }

  [[nodiscard]] std::string verdict_on_log() const {
    return to_text(store::must(verify(folder.root)));
  }

  Verdict early;
  Verdict held;
};

snapshot::Snapshot whole_state(const History& history) {
  return store::snapshot_of(history, {});
}

}  // namespace

TEST_CASE_METHOD(Long, "A restart begins at the snapshot, and ends where a full fold does") {
  CHECK(store::position_before(reader(), seq()).history.seq == store::records_per_span);
  CHECK_THAT(verdict_on_log(), test::contains("intact"));

  // Were anything below the snapshot read, this would be refused.
  test::Forger{*this}.erase(store::Table::records, 2);
  const History recovered = open();
  CHECK((whole_state(recovered) == whole_state(driver.history())));
  CHECK(recovered.world.holds.size() == 1);
  CHECK(recovered.world.execs.size() == 1);

  const Input retry = gate::Input{
      gate::Judge{{"retry"},
                  session,
                  find_gate(recovered.world, agent)->questions.begin()->second.question.action}};
  CHECK((step(recovered.world, gate_stream(agent), retry, driver.now()) ==
         step(driver.history().world, gate_stream(agent), retry, driver.now())));
  CHECK_THAT(verdict_on_log(), test::contains("record 2 is missing"));
}

TEST_CASE_METHOD(Long, "A forged snapshot is not believed, and is reported") {
  const auto forge = [&](const store::SealingKey* key) {
    test::Forger forger{*this};
    const auto stored = forger.database.get(store::Table::snapshots, store::records_per_span);
    auto forged = store::open_snapshot(forger.key().public_key, stored.value()).value().value();
    forged.actors.resize(1);
    forger.database.put(store::Table::snapshots, store::records_per_span,
                        stored_form(key == nullptr ? forger.key() : *key, forged));
  };

  SECTION("without the key") {
    const store::SealingKey stranger{std::string(32, 's')};
    forge(&stranger);
    CHECK_THAT(verdict_on_log(),
               test::contains("tampered: the snapshot after record 4096 has a signature"));
    CHECK((whole_state(open()) == whole_state(driver.history())));
  }
  SECTION("with the key") {
    forge(nullptr);
    CHECK_THAT(verdict_on_log(), test::contains("is not the state that the records make"));
  }
}

TEST_CASE_METHOD(Long, "Ids are found in the index and after it, and a lost index is made again") {
  const auto finds_both = [&] {
    const store::Reader log = reader();
    CHECK(store::must(why(log, early.attempt.text.substr(0, 6))).ruling.verdict == early);
    CHECK(store::Index{log}.find(held.attempt.text).size() == 4);
    CHECK(store::must(why(log, std::to_string(seq()))).ruling.seq == seq() - 1);
    return log.database.from(store::Table::index).valid();
  };
  CHECK(finds_both());

  {
    test::Forger forger{*this};
    for (const auto table : {store::Table::index, store::Table::snapshots}) {
      for (auto row = forger.database.from(table); row.valid(); row.next()) {
        forger.erase(table, row.row());
      }
    }
  }
  CHECK_FALSE(finds_both());

  open();
  close();
  CHECK(finds_both());
}

TEST_CASE_METHOD(Long,
                 "A backup is the log as it was at one moment, and a daemon can go on from it") {
  open();
  const store::Reader running = reader();
  const std::uint64_t moment = seq();
  pad_to(moment + 10);
  sync();

  test::ScratchLog restored;
  store::back_up(running, restored.folder.root, [](std::uint64_t) {});
  CHECK(store::must(verify(restored.folder.root)).sealed == moment);
  CHECK(store::must(verify(restored.folder.root)).integrity() == Integrity::intact);
  CHECK_THROWS_WITH(store::back_up(running, restored.folder.root, {}),
                    test::contains("not an empty"));

  std::filesystem::copy(home.keys(), restored.home.keys());
  CHECK(restored.open().seq == moment);
  CHECK(store::must(restored.log->fetch(sha256("notes"))) == "notes");
}

}  // namespace tipstaff::replay
