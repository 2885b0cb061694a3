#include "adapters/store/archive.hpp"

#include <sstream>

#include "adapters/store/backup.hpp"
#include "adapters/store/disk.hpp"
#include "adapters/store/frames.hpp"
#include "adapters/store/full_state.hpp"
#include "adapters/store/kept.hpp"
#include "adapters/store/unarchive.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/machine/leaves.hpp"
#include "replay/bundle.hpp"
#include "replay/what_if.hpp"
#include "replay/why.hpp"
#include "tests/replay/retained.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

using test::contains;

bool same_state(const History& one, const History& other) {
  return store::snapshot_of(one, {}) == store::snapshot_of(other, {});
}

std::vector<std::string> parts_of(const std::filesystem::path& bundle) {
  std::vector<std::string> parts;
  for (store::FrameReader frames{bundle}; const auto part = frames.next(mebibyte);) {
    parts.emplace_back(*part);
  }
  return parts;
}

void write_parts(const std::filesystem::path& bundle, const std::vector<std::string>& parts) {
  store::FrameWriter frames{bundle};
  for (const std::string& part : parts) {
    frames.add(part);
  }
  frames.finish();
}

}  // namespace

TEST_CASE_METHOD(TwiceCut, "Each bundle verifies alone, and all of them with the log as a whole") {
  CHECK(reader().database.from(store::Table::records).row() == second_cut + 1);
  const Verification whole = store::must(verify(folder.root, {.checkpoint = kept_elsewhere}));
  CHECK(whole.integrity() == Integrity::intact);
  CHECK(whole.findings.derived == seq());
  CHECK(whole.archive.bundles == 2);

  const Verification alone = store::must(verify_archived(bundle(1), {.key = reader().key}));
  CHECK(alone.integrity() == Integrity::intact);
  CHECK(alone.findings.derived == second_cut - first_cut);

  const store::SealingKey stranger{std::string(32, 's')};
  CHECK(store::must(verify_archived(bundle(1), {.key = stranger.public_key})).damage);
}

TEST_CASE_METHOD(TwiceCut, "Verifying only the log says what it left out") {
  CHECK_THAT(
      verdict_of(folder, {.live_only = true}),
      contains("intact") && contains("not verified: records 1 to " + std::to_string(second_cut)));
  CHECK_THAT(verify(folder.root, {.checkpoint = kept_elsewhere, .live_only = true}).error(),
             contains("covers only records that were discarded or not read"));
}

TEST_CASE_METHOD(TwiceCut, "An outside checkpoint is held against the bundle that it ends in") {
  const store::SealingKey key = test::Forger{*this}.key();
  const std::string other =
      merkle::sign_checkpoint(key.signer, key.public_key.name, {10, sha256("")});
  CHECK_THAT(verdict_of(folder, {.checkpoint = other}),
             contains("tampered: the log was rewritten within records 1 to 10"));
}

TEST_CASE_METHOD(Retained, "A restart after a cut has the whole state, with no derived row") {
  pad_to(store::records_per_span + 100);
  cut();

  // This is how a crashed actor gets its state back, while the log stays open.
  CHECK(same_state(store::must(log->recover()), driver.history()));
  pad_to(2 * store::records_per_span + 10);
  close();
  CHECK(store::position_before(reader(), seq()).history.seq == 2 * store::records_per_span);
  CHECK(same_state(open(), driver.history()));

  {
    test::Forger forger{*this};
    store::Batch batch;
    batch.erase_range(store::Table::index, 0, UINT64_MAX);
    batch.erase_range(store::Table::snapshots, 0, UINT64_MAX);
    forger.database.write(batch);
  }
  std::filesystem::rename(folder.archive(), home.root / "away");
  const History recovered = open();
  CHECK(same_state(recovered, driver.history()));
  CHECK(find_gate(recovered.world, agent)->grants.size() == 1);
  close();

  CHECK(reader().database.from(store::Table::snapshots).valid());
  CHECK_THAT(verdict_of(folder, {.archive = home.root / "away"}), contains("intact"));
}

TEST_CASE_METHOD(Retained, "Cuts at any place leave the proofs that later ones and exports need") {
  for (const std::uint64_t size : {31, 64, 253, 256, 300, 509, 512, 777}) {
    while (seq() < size) {
      tell(gate::Tick{});
    }
    const std::uint64_t last = cut();

    std::stringstream exported;
    store::must(write_bundle(reader(), {last + 1, seq()}, exported, {}));
    CHECK(store::must(verify_bundle(exported, {})).integrity() == Integrity::intact);
  }
  CHECK(store::must(verify(folder.root)).findings.derived == seq());
  CHECK_THAT(verdict_of(folder), contains("intact") && contains("8 bundles"));
}

TEST_CASE_METHOD(Retained, "A cut frees the room of its records, snapshots and index") {
  pad_to(3 * store::records_per_span);
  open();
  const std::uint64_t before = store::size_of_files_in(folder.database());
  cut();

  CHECK(store::size_of_files_in(folder.database()) < before / 10);
  CHECK(store::size_of_files_in(folder.archive()) < before / 2);
  CHECK_FALSE(reader().database.from(store::Table::index).valid());
  CHECK_FALSE(reader().database.from(store::Table::snapshots).valid());
  CHECK(store::must(archive_all(*this)) == 0);
}

TEST_CASE_METHOD(Retained, "A crash at any step of a cut loses nothing, and the cut is finished") {
  const std::uint64_t last = seq();
  History expected = driver.history();
  test::ScratchLog crashed;
  const auto crash = [&] {
    crashed.copy_from(*this);
    expected = driver.history();
  };

  SECTION("with the state written, and not its record") {
    before_record = crash;
    cut();
  }
  SECTION("with half of the bundle written") {
    after_record = crash;
    cut();
    const auto draft = crashed.folder.archive() / (bundle(0).filename().string() + ".new");
    copy_file(bundle(0), draft);
    resize_file(draft, file_size(draft) / 2);
  }
  SECTION("with the bundle written, and no row deleted") {
    after_record = crash;
    cut();
    copy_file(bundle(0), crashed.folder.archive() / bundle(0).filename());
  }
  CHECK_THAT(verdict_of(crashed.folder), contains("intact"));

  Driver next{[&](const Record& record) { crashed.append(record); }, expected};
  crashed.recorder = [&](registry::Input input, const auto& done) {
    next.submit(registry_stream(), std::move(input));
    done(crashed.try_sync());
  };
  CHECK(same_state(crashed.open(), expected));
  CHECK(store::must(archive_all(crashed)) == last);
  crashed.close();

  CHECK_THAT(verdict_of(crashed.folder), contains("intact") && contains("1 bundle in"));
  CHECK(std::distance(std::filesystem::directory_iterator{crashed.folder.archive()}, {}) == 1);
}

TEST_CASE_METHOD(Retained, "Nothing is deleted while the archive cannot be written") {
  retention.archive = home.root / "unmounted" / "archive";
  open();
  CHECK_THAT(archive_all(*this).error(), contains("cannot make " + retention.archive.string()));

  // This time the disk goes away after the full-state record.
  create_directories(retention.archive);
  after_record = [&] { remove(retention.archive); };
  CHECK_THAT(archive_all(*this).error(), contains("cannot write"));
  CHECK_THAT(archive_all(*this).error(), contains("has gone: mount its disk"));
  CHECK(reader().record(1).seq == 1);

  create_directory(retention.archive);
  CHECK(store::must(archive_all(*this)) == seq() - 1);
  CHECK_THAT(verdict_of(folder), contains("intact") && contains(retention.archive.string()));
}

TEST_CASE_METHOD(Retained, "Records that were altered are not archived") {
  pad_to(store::records_per_span + 10);
  {
    // A restart does not read so far back, and the next seal is over the true tree.
    test::Forger forger{*this};
    Record record = forger.record(100);
    record.rules = 7;
    forger.alter(100, record);
  }
  open();

  CHECK_THAT(archive_all(*this).error(), contains("record 100 was altered"));
  CHECK(log->archived() == 0);
  CHECK(is_empty(folder.archive()));
}

TEST_CASE_METHOD(TwiceCut, "Damage to the archive is named") {
  const std::filesystem::path file = bundle(1);
  std::vector<std::string> parts = parts_of(file);
  constexpr std::size_t opening_state = 2;

  SECTION("a missing bundle") {
    remove(bundle(0));
    CHECK_THAT(verdict_of(folder), contains("truncated: the bundle of records 1 to " +
                                            std::to_string(first_cut) + " is missing"));
  }
  SECTION("one bundle in the place of another") {
    copy_file(bundle(0), file, std::filesystem::copy_options::overwrite_existing);
    CHECK_THAT(verdict_of(folder), contains("tampered") && contains("is not this log's bundle"));
  }
  SECTION("a flipped byte") {
    test::flip_middle_byte(file);
    CHECK_THAT(verdict_of(folder), contains("tampered: the bundle " + file.string()));
  }
  SECTION("an altered record") {
    Record record = store::must(store::decode(parts.at(opening_state + 5)));
    record.rules = 7;
    store::encode(record, parts.at(opening_state + 5).erase());
    write_parts(file, parts);
    const auto named = contains("record " + std::to_string(first_cut + 5) + " was altered");
    CHECK_THAT(verdict_of(folder), named);
    CHECK_THAT(to_text(store::must(verify_archived(file, {}))), named);
  }
  SECTION("an altered opening state") {
    snapshot::Snapshot state = store::must(store::decode_state(parts.at(opening_state)));
    state.actors.resize(1);
    parts.at(opening_state) = store::packed_form(state);
    write_parts(file, parts);
    CHECK_THAT(to_text(store::must(verify_archived(file, {}))),
               contains("tampered") && contains("is not the one that its record binds"));
  }
  SECTION("a bundle that ends early") {
    parts.resize(opening_state + 3);
    write_parts(file, parts);
    CHECK_THAT(
        verdict_of(folder),
        contains("truncated") && contains("ends without records " + std::to_string(first_cut + 3)));
  }
}

TEST_CASE_METHOD(Retained, "A forged cut is named, and no daemon goes on from it") {
  const std::uint64_t last = seq();
  const History history = driver.history();
  close();
  const store::Tally tally = store::audit(reader(), {}, {}, [](auto&&...) {}).tally;
  snapshot::Snapshot state = store::snapshot_of(history, store::tree_of(tally));
  state.actors.resize(1);
  const registry::Cut forged{1, last, sha256(store::packed_form(state))};

  std::string named = "the log was cut without a full-state record";
  store::Batch batch;
  batch.erase_range(store::Table::records, 0, last + 1);
  batch.put(store::Table::states, last, store::packed_form(state));

  recorder = {};
  open();
  SECTION("with no boundary") {
    get("docs.test");
    named = "records 1 to " + std::to_string(last) + " are missing";
  }
  SECTION("with no full-state record") {
    get("docs.test");
    store::put_boundary(batch, {last, last + 1}, tally.tree);
  }
  SECTION("with one that another key signed, even once it is sealed") {
    const store::SealingKey stranger{std::string(32, 's')};
    driver.submit(registry_stream(), registry::Input{store::attest(stranger, forged)});
    CHECK_THAT(verdict_of(folder), contains("a full-state record that the log's key did not sign"));
    store::put_boundary(batch, {last, last + 1}, tally.tree);
  }
  test::Forger{*this}.database.write(batch);

  CHECK_THAT(verdict_of(folder), contains("tampered: " + named));
  CHECK_THAT(try_open().error(), contains(named));
}

TEST_CASE_METHOD(TwiceCut, "The full state at which the log begins cannot be changed or lost") {
  snapshot::Snapshot state = store::must(store::decode_state(stored_state(reader(), second_cut)));
  state.actors.resize(1);
  std::string named = store::name_state(second_cut);

  SECTION("changed") {
    test::Forger{*this}.database.put(store::Table::states, second_cut, store::packed_form(state));
    named += " was altered";
  }
  SECTION("lost") {
    test::Forger{*this}.erase(store::Table::states, second_cut);
    named += " is missing";
  }
  CHECK_THAT(verdict_of(folder), contains("tampered: " + named));
  CHECK_THAT(try_open().error(), contains(named));
}

TEST_CASE_METHOD(Retained, "A full state is held to the records, and outlives its rules") {
  const std::uint64_t last = seq();
  close();
  const store::Tally tally = store::audit(reader(), {}, {}, [](auto&&...) {}).tally;
  snapshot::Snapshot state = store::snapshot_of(driver.history(), store::tree_of(tally));

  // The log's own key attests it, and the archiver takes it for a cut that it had begun.
  const auto cut_with_state = [&] {
    const std::string bytes = store::packed_form(state);
    const store::SealingKey key = test::Forger{*this}.key();
    test::Forger{*this}.database.put(store::Table::states, last, bytes);
    const store::Recorder archiving = std::exchange(recorder, {});
    open();
    driver.submit(registry_stream(), registry::Input{store::attest(key, {1, last, sha256(bytes)})});
    recorder = archiving;
    open();
    REQUIRE(store::must(archive_all(*this)) == last);
  };

  SECTION("a false one") {
    state.actors.resize(1);
    cut_with_state();
    const auto named = contains("tampered: " + store::name_state(last) + " is not the state");
    CHECK_THAT(verdict_of(folder), named);
    CHECK_THAT(to_text(store::must(verify_archived(bundle(0), {}))), named);
  }
  SECTION("one from other rules") {
    state.rules = rules_version - 1;
    cut_with_state();
    CHECK(same_state(open(), driver.history()));
    answer(held, true);
    cut();
    CHECK_THAT(verdict_of(folder), contains("intact") && !contains("other rules"));
  }
  SECTION("one that other rules made differently") {
    state.rules = rules_version - 1;
    state.actors.pop_back();
    cut_with_state();
    CHECK_THAT(verdict_of(folder),
               contains("intact") && contains("full states that other rules made differently: 1"));
  }
}

TEST_CASE_METHOD(TwiceCut,
                 "A review says where archived records are, and reads those that are not") {
  const store::Reader log = reader();
  const auto says_where = contains("are archived in " + folder.archive().string());

  CHECK(store::must(why(log, late.attempt.text)).rule->lines.size() == 1);
  CHECK_THAT(why(log, early.attempt.text).error(), says_where);
  CHECK_THROWS_WITH(why(log, "5"), says_where);
  CHECK_THROWS_WITH(store::history_at(log, second_cut - 1), says_where);
  CHECK_THROWS_WITH(range_between(log, Moment{second_cut}, {}), says_where);
  CHECK_THROWS_WITH(range_between(log, Moment{start}, {}), says_where);
  CHECK_THROWS_WITH(range_between(log, {}, Moment{start}), says_where);
  CHECK(range_between(log, {}, {}).first == second_cut + 1);
}

TEST_CASE_METHOD(Retained, "What-if goes on from the taint and the sessions at the cut") {
  cut();
  get("docs.test");
  close();
  const auto changes_under = [&](const std::string& policy) {
    return what_if(reader(), {.path = "/srv/other.toml", .text = policy}, "", {}, {}).changes;
  };

  CHECK(changes_under(test::staged_policy).empty());
  const auto changes = changes_under(
      "[[network.rule]]\nhost = \"docs.test\"\naction = \"allow\"\nclean_only = true\n");
  REQUIRE(changes.size() == 1);
  CHECK(changes.front().supposed.reasons == std::set{Reason::clean_only});
}

TEST_CASE_METHOD(TwiceCut,
                 "A backup takes the archive along, and unarchiving makes one log of it") {
  test::ScratchLog copy;
  const store::Reader log = reader();
  const std::vector<store::Shelved> bundles = store::bundles_of(log).bundles;
  const auto ignore = [](std::uint64_t) {};

  SECTION("a backup") {
    store::back_up(log, copy.folder.root, ignore);
    remove_all(folder.archive());
    CHECK_THAT(verdict_of(copy.folder), contains("intact") && contains("2 bundles"));
  }
  SECTION("all of it") {
    store::unarchive(log, bundles, copy.folder.root, ignore);
    remove_all(folder.archive());
    CHECK(store::must(why(copy.reader(), early.attempt.text)).ruling.verdict == early);
    CHECK_THAT(verdict_of(copy.folder), contains("intact") && !contains("bundle"));
  }
  SECTION("only the newer bundle") {
    store::unarchive(log, std::span{bundles}.last(1), copy.folder.root, ignore);
    CHECK(copy.reader().archived() == first_cut);
    CHECK_THAT(verdict_of(copy.folder), contains("intact") && contains("1 bundle in"));
  }
}

}  // namespace tipstaff::replay
