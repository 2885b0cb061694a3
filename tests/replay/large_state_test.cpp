#include "adapters/store/snapshot.hpp"
#include "replay/verify.hpp"
#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

/// A log with so many open questions that its snapshots are in parts.
struct Crowded : test::Stage {
  Crowded() {
    session = {fresh_id()};
    tell(gate::OpenSession{.id = session, .question_limit = 10'000, .unattended = true});
    park(2100);
  }

  void park(std::size_t count) {
    for (; count > 0; --count) {
      parked.push_back(get("deploy.test", "/" + std::to_string(parked.size())));
      REQUIRE(parked.back().reason == Reason::parked);
    }
  }

  /// Ends the span and restarts, after which a snapshot is taken however large the last one was.
  std::uint64_t end_span() {
    const std::uint64_t end = (seq() / store::records_per_span + 1) * store::records_per_span;
    while (seq() < end) {
      tell(gate::Tick{});
    }
    open();
    CHECK((store::snapshot_of(open(), {}) == store::snapshot_of(driver.history(), {})));
    return end;
  }

  [[nodiscard]] bool is_in_parts(std::uint64_t row) const {
    return store::snapshot_at(reader(), row).value().actors.empty();
  }

  [[nodiscard]] std::string findings() const { return to_text(store::must(verify(folder.root))); }

  std::vector<Verdict> parked;
};

}  // namespace

TEST_CASE_METHOD(Crowded, "A large state's snapshot is made from the last one and the changes") {
  CHECK(is_in_parts(end_span()));

  answer(parked[0], true);
  answer(parked[1], false);
  park(10);
  taint();
  const std::uint64_t changed = end_span();
  CHECK(is_in_parts(changed));
  CHECK(store::position_before(reader(), seq()).history.seq == changed);
  CHECK_THAT(findings(), test::contains("intact"));

  for (std::size_t at = 2; at < 300; ++at) {
    tell(gate::Withdraw{parked[at].approval.value(), session});
  }
  end_span();
  CHECK_FALSE(is_in_parts(end_span()));
}

TEST_CASE_METHOD(Crowded, "A snapshot whose part is missing or misplaced is not believed") {
  const std::uint64_t row = end_span();
  {
    test::Forger forger{*this};
    const auto second = forger.database.get(store::Table::snapshots, row + 2).value();
    if (GENERATE(false, true)) {
      forger.database.put(store::Table::snapshots, row + 1, second);
    } else {
      forger.erase(store::Table::snapshots, row + 2);
    }
  }
  CHECK(store::position_before(reader(), seq()).history.seq < row);
  CHECK_THAT(findings(), test::contains("is not the state that the records make"));
  CHECK((store::snapshot_of(open(), {}) == store::snapshot_of(driver.history(), {})));
}

}  // namespace tipstaff::replay
