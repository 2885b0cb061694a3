#include "replay/verify.hpp"

#include <boost/json/parse.hpp>

#include "kernel/machine/leaves.hpp"
#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

using store::Table;
using test::contains;
using test::Forger;

/// A history with a denial, and with a hold that is approved.
struct Audited : test::Stage {
  Audited() {
    finish(get("docs.test"));
    denial = seq() + 1;
    get("evil.test");
    const Verdict held = get("deploy.test");
    decision = seq() + 1;
    answer(held, true);
    finish(held);
    finish(get("docs.test"));
    sync();
  }

  [[nodiscard]] Verification verified(const VerifyOptions& options = {}) const {
    return store::must(verify(folder.root, options));
  }

  void expect(Integrity integrity, std::uint64_t seq, const std::string& words,
              const VerifyOptions& options = {}) const {
    const Verification result = verified(options);
    INFO(to_text(result));
    CHECK(result.integrity() == integrity);
    CHECK_THAT(to_text(result), contains(words));

    const auto named = boost::json::parse(to_json(result)).at("seq");
    CHECK((named.is_null() ? 0 : named.to_number<std::uint64_t>()) == seq);
  }

  static std::string name(std::uint64_t seq) { return "record " + std::to_string(seq); }

  /// A change that the rules do not notice: the verdict is the same for every path.
  static Record with_other_path(Record record) {
    auto& judge = std::get<gate::Judge>(std::get<gate::Input>(record.input));
    std::get<Request>(judge.action).path = "/harmless";
    return record;
  }

  static Record with_allowance(Record record) {
    std::get<Verdict>(record.result.reply).outcome = Outcome::allow;
    return record;
  }

  std::uint64_t denial = 0;
  std::uint64_t decision = 0;
};

}  // namespace

TEST_CASE_METHOD(Audited, "A true log verifies, open or closed, and every record is derived") {
  if (GENERATE(false, true)) close();
  const Verification result = verified();

  CHECK(result.integrity() == Integrity::intact);
  CHECK(result.findings.derived == seq());
  CHECK(result.sealed == seq());
}

TEST_CASE_METHOD(Audited, "Records that no signature covers yet are pointed out") {
  get("docs.test");
  expect(Integrity::intact, 0, "not under a signature yet: " + name(seq()));
}

TEST_CASE("An empty log verifies, and a folder without one is an error") {
  test::ScratchLog scratch;
  CHECK_THAT(verify(scratch.folder.root).error(), contains("there is no log"));
  scratch.open();
  CHECK(store::must(verify(scratch.folder.root)).integrity() == Integrity::intact);
}

TEST_CASE_METHOD(Audited, "An altered record is named") {
  Forger forger{*this};
  forger.alter(denial, with_other_path(forger.record(denial)));
  expect(Integrity::tampered, denial, name(denial) + " was altered");
}

TEST_CASE_METHOD(Audited, "An altered record is named even when the hashes were computed again") {
  Forger forger{*this};
  forger.forge(denial, with_other_path(forger.record(denial)));
  expect(Integrity::tampered, denial, name(denial) + " was altered");
}

TEST_CASE_METHOD(Audited, "Several forged records are narrowed to the span of one checkpoint") {
  while (seq() < store::records_per_span - 1) {
    tell(gate::Tick{});
  }
  sync();
  get("evil.test");
  get("evil.test");

  Forger forger{*this};
  forger.forge(seq() - 1, with_other_path(forger.record(seq() - 1)));
  forger.forge(seq(), with_allowance(forger.record(seq())));
  expect(Integrity::tampered, seq() - 1, "within records 4096 to 4097");
  expect(Integrity::tampered, seq() - 1, "record 4097 has a result that the rules do not give");
}

TEST_CASE_METHOD(Audited, "A removed record is named") {
  const std::uint64_t removed = GENERATE(1, 7);
  Forger{*this}.erase(Table::records, removed);
  expect(Integrity::tampered, removed, name(removed) + " is missing");
}

TEST_CASE_METHOD(Audited, "A removed last record is truncation, with or without its checkpoint") {
  Forger forger{*this};
  forger.erase(Table::records, seq());
  if (GENERATE(false, true)) forger.erase(Table::seals, 0);
  expect(Integrity::truncated, seq(), name(seq()) + " is missing");
}

TEST_CASE_METHOD(Audited, "A log without any checkpoint does not verify") {
  Forger{*this}.erase(Table::seals, 0);
  resize_file(folder.checkpoint(), 0);
  expect(Integrity::tampered, 0, "no signed checkpoint");
}

TEST_CASE_METHOD(Audited, "A damaged checkpoint is reported") {
  close();
  SECTION("in the database") {
    Forger forger{*this};
    std::string seal = forger.database.get(Table::seals, 0).value();
    seal.at(GENERATE(3, 40, 120)) ^= 1;
    forger.database.put(Table::seals, 0, seal);
    expect(Integrity::tampered, 0, "the checkpoint stored for");
  }
  SECTION("in its file") {
    test::flip_middle_byte(folder.checkpoint());
    expect(Integrity::tampered, 0, "the checkpoint file");
  }
  SECTION("as missing") {
    remove(folder.checkpoint());
    expect(Integrity::tampered, 0, "the checkpoint file is missing");
  }
}

TEST_CASE_METHOD(Audited, "A wrong node of the tree is reported") {
  while (seq() < 256) {
    tell(gate::Tick{});
  }
  Forger forger{*this};
  forger.database.put(Table::nodes, store::row_of({.level = 8}), bytes_of(sha256("wrong")));
  expect(Integrity::tampered, 1, "stored hash over records 1 to 256");
}

TEST_CASE_METHOD(Audited, "Damage to the database's files is found") {
  test::ScratchLog copy;
  Integrity expected = Integrity::tampered;

  SECTION("a flipped bit in the write-ahead log") {
    copy.copy_from(*this);
    test::flip_middle_byte(copy.database_file(".log"));
  }
  SECTION("a write-ahead log that was cut") {
    copy.copy_from(*this);
    resize_file(copy.database_file(".log"), file_size(copy.database_file(".log")) / 2);
    expected = Integrity::truncated;
  }
  SECTION("a flipped bit in a table") {
    close();
    copy.copy_from(*this);
    test::flip_middle_byte(copy.database_file(".sst"));
  }
  SECTION("a table that is gone") {
    close();
    copy.copy_from(*this);
    remove(copy.database_file(".sst"));
  }
  SECTION("a database that is gone") {
    copy.copy_from(*this);
    remove_all(copy.folder.database());
  }

  CHECK(store::must(verify(copy.folder.root)).integrity() == expected);
  CHECK_FALSE(copy.try_open());
}

TEST_CASE_METHOD(Audited, "A signed verdict that the rules do not give is a divergence") {
  Forger forger{*this};
  forger.forge(denial, with_allowance(forger.record(denial)));
  forger.sign_again();

  expect(Integrity::diverged, denial, "derived:  judge");
  CHECK(verified().findings.divergences.count == 1);
}

TEST_CASE_METHOD(Audited, "Under other rules a different result is listed, and is no failure") {
  Forger forger{*this};
  Record older = with_allowance(forger.record(denial));
  older.rules = rules_version - 1;
  forger.forge(denial, older);
  forger.sign_again();

  expect(Integrity::intact, 0,
         name(denial) + " (rules " + std::to_string(older.rules) + ") differs in its reply");
}

TEST_CASE_METHOD(Audited, "Other rules excuse no record that is under no signature") {
  append({.seq = seq() + 1,
          .time = driver.now(),
          .rules = rules_version - 1,
          .stream = gate_stream(agent),
          .input = gate::Input{gate::Tick{}},
          .result = {.events = {gate::Event{gate::GrantGiven{}}}}});
  expect(Integrity::tampered, seq() + 1, "is under no signature");
}

TEST_CASE_METHOD(Audited, "A signed record that no daemon would write is named") {
  Forger forger{*this};
  const std::uint64_t answered = decision + 1;
  Record record = forger.record(answered);
  REQUIRE(is<gate::Answered>(record.input));
  std::string words;

  SECTION("with another number") {
    ++record.seq;
    words = "is numbered";
  }
  SECTION("earlier than the one before") {
    record.time = start;
    words = "is earlier";
  }
  SECTION("with an answer that no approval sent") {
    record.cause.reset();
    words = "has an input that no actor sent";
  }
  SECTION("with a cause that sent nothing") {
    record.cause = Cause{.seq = denial};
    words = "takes a message that";
  }
  SECTION("with another message than its cause sent") {
    std::get<gate::Answered>(std::get<gate::Input>(record.input)).status = ApprovalStatus::spent;
    words = "takes another message";
  }
  SECTION("with events for a question that was never asked") {
    record.result.events = {gate::Event{gate::QuestionApproved{{"nothing"}}}};
    words = "has events that do not fit";
  }

  forger.forge(answered, record);
  forger.sign_again();
  expect(Integrity::tampered, answered, name(answered) + " " + words);
}

TEST_CASE_METHOD(Audited, "Bytes that are no record are named") {
  Forger forger{*this};
  forger.forge_bytes(seq() + 1, "no record");
  expect(Integrity::tampered, seq() + 1, "cannot be decoded");
}

TEST_CASE_METHOD(Audited, "A checkpoint kept elsewhere exposes the holder of the key") {
  const VerifyOptions kept{.checkpoint = checkpoint()};
  const std::uint64_t covered = seq();

  SECTION("and passes a log that has only grown") {
    get("docs.test");
    expect(Integrity::intact, 0, "records verified", kept);
  }
  SECTION("who cut the log") {
    Forger forger{*this};
    forger.erase(Table::records, covered);
    forger.sign_again();
    expect(Integrity::intact, 0, "records verified");
    expect(Integrity::truncated, covered, "the given checkpoint covers", kept);
  }
  SECTION("who rewrote it") {
    Forger forger{*this};
    forger.forge(denial, with_other_path(forger.record(denial)));
    forger.sign_again();
    expect(Integrity::intact, 0, "records verified");
    expect(Integrity::tampered, 1, "does not match the given checkpoint", kept);
  }
}

TEST_CASE_METHOD(Audited,
                 "A log that was replaced whole fails against a key or checkpoint kept elsewhere") {
  const Audited other;
  expect(Integrity::intact, 0, "records verified", {.key = reader().key});
  expect(Integrity::tampered, 0, "another key", {.key = other.reader().key});
  expect(Integrity::tampered, 0, "is not signed by", {.checkpoint = other.checkpoint()});
}

}  // namespace tipstaff::replay
