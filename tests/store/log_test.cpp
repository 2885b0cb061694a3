#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "adapters/store/audit.hpp"
#include "adapters/store/packed.hpp"
#include "kernel/merkle/proof.hpp"
#include "schemas/log.capnp.h"
#include "tests/store/scratch_log.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::store {
namespace {

using test::contains;
using test::Forger;
using test::ScratchLog;

Record agent_added(std::uint64_t seq) {
  const AgentName name{"agent-" + std::to_string(seq)};
  return {.seq = seq,
          .time = Instant{Duration{seq}},
          .rules = rules_version,
          .stream = registry_stream(),
          .input = registry::Input{registry::AddAgent{name}},
          .result = {.events = {registry::Event{registry::AgentAdded{name}}}}};
}

void fill(ScratchLog& scratch, std::uint64_t count) {
  for (std::uint64_t seq = scratch.open().seq + 1; seq <= count; ++seq) {
    scratch.append(agent_added(seq));
  }
}

merkle::Head sealed_head(const ScratchLog& scratch) {
  return must(merkle::open_checkpoint(scratch.reader().key, scratch.checkpoint()));
}

/// While it lives, this process can put no byte into any file.
class FullDisk {
 public:
  FullDisk() : handler_{std::signal(SIGXFSZ, SIG_IGN)} {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit none{0, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &none);
  }

  ~FullDisk() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

}  // namespace

TEST_CASE("Records come back as they went in, and a restart folds them") {
  ScratchLog scratch;
  fill(scratch, 5);
  CHECK(must(scratch.log->read(2, 2)) == std::vector{agent_added(2), agent_added(3)});
  CHECK(must(scratch.log->read(5, 10)).size() == 1);
  CHECK(must(scratch.log->read(6, 10)).empty());

  const History history = scratch.open();
  CHECK(history.seq == 5);
  CHECK(history.world.registry.agents.size() == 5);
}

TEST_CASE("A record of several megabytes comes back whole") {
  ScratchLog scratch;
  scratch.open();
  Record large = agent_added(1);
  large.result.reply = Refusal{.message = os::random_bytes(std::size_t{9} << 20U)};
  scratch.append(large);

  scratch.open();
  CHECK((must(scratch.log->read(1, 1)).at(0) == large));
}

TEST_CASE("A message past the size that can be read back is not encoded") {
  const auto fill = [](wire::Record::Builder root) { root.initStream().initId(1000); };
  std::string bytes;
  CHECK_THROWS_WITH(pack<wire::Record>(bytes, fill, 100), contains("is over 512 MiB"));
  CHECK_NOTHROW(pack<wire::Record>(bytes, fill, 200));
}

TEST_CASE("Only a sync seals, and what was appended survives the death of the process") {
  ScratchLog running;
  fill(running, 3);
  CHECK(sealed_head(running).size == 0);
  running.sync();
  CHECK(sealed_head(running).size == 3);
  running.append(agent_added(4));

  ScratchLog killed;
  killed.copy_from(running);
  CHECK(killed.open().seq == 4);
  CHECK(sealed_head(killed).size == 4);
}

TEST_CASE("A write that was torn by a crash is dropped whole") {
  ScratchLog running;
  fill(running, 3);
  must(running.log->append(std::vector{agent_added(4), agent_added(5)}));

  ScratchLog killed;
  killed.copy_from(running);
  const auto tail = killed.database_file(".log");
  resize_file(tail, file_size(tail) - 5);
  CHECK(killed.open().seq == 3);
}

TEST_CASE("A batch with a gap or a step back in time is refused whole") {
  ScratchLog scratch;
  fill(scratch, 2);
  Record early = agent_added(4);
  early.time = {};

  CHECK_FALSE(scratch.log->append(std::vector{agent_added(3), agent_added(5)}));
  CHECK_FALSE(scratch.log->append(std::vector{agent_added(3), early}));
  CHECK(scratch.open().seq == 2);
}

TEST_CASE("After a failed write nothing is taken until a recovery finds room") {
  ScratchLog scratch;
  fill(scratch, 2);
  const std::vector third{agent_added(3)};

  Result<void> appended;
  Result<History> while_full;
  {
    const FullDisk full;
    appended = scratch.log->append(third);
  }
  REQUIRE_FALSE(appended);
  CHECK_FALSE(scratch.log->append(third));
  CHECK_FALSE(scratch.try_sync());
  {
    const FullDisk full;
    while_full = scratch.log->recover();
  }
  CHECK_FALSE(while_full);
  CHECK(must(scratch.log->read(1, 10)).size() == 2);

  CHECK(must(scratch.log->recover()).seq == 2);
  CHECK(scratch.log->append(third));
  CHECK(scratch.open().seq == 3);
}

TEST_CASE("A log has one writer") {
  ScratchLog scratch;
  scratch.open();
  CHECK_THAT(open_log(scratch.home).error(), contains("another process"));
}

TEST_CASE("A newer format is refused by the daemon and by readers") {
  ScratchLog scratch;
  fill(scratch, 1);
  must(os::write_private_file(scratch.folder.format(), "2\n"));

  CHECK_THAT(scratch.try_open().error(), contains("has format 2"));
  CHECK_THROWS_WITH(scratch.reader(), contains("use a newer Tipstaff"));
}

TEST_CASE("Recovery refuses a log that contradicts its checkpoint, and leaves it untouched") {
  ScratchLog scratch;
  fill(scratch, 9);
  std::string cause;

  SECTION("a record was forged") {
    Record forged = agent_added(4);
    forged.result.events.clear();
    Forger{scratch}.forge(4, forged);
    cause = "record 4 was altered";
  }
  SECTION("the last record was removed") {
    Forger{scratch}.erase(Table::records, 9);
    cause = "record 9 is missing";
  }
  SECTION("its key is another") {
    must(os::write_private_file(scratch.home.keys() / "log.key", std::string(32, 'x')));
    cause = "does not belong to";
  }
  SECTION("its key is gone") {
    remove(scratch.home.keys() / "log.key");
    cause = "log.key is missing";
  }

  scratch.close();
  const auto before = scratch.fingerprint();
  const auto opened = scratch.try_open();
  REQUIRE_FALSE(opened);
  CHECK_THAT(opened.error(), contains(cause));
  scratch.close();
  CHECK(scratch.fingerprint() == before);
}

TEST_CASE("Proofs built from the stored hashes lead to the signed root") {
  ScratchLog scratch;
  fill(scratch, 300);
  scratch.sync();
  const merkle::Head older = sealed_head(scratch);
  fill(scratch, 1100);
  scratch.sync();
  const merkle::Head head = sealed_head(scratch);

  const Reader log = scratch.reader();
  CHECK(extends(head, older, consistency_proof(log.subtrees(), older.size, head.size)));
  for (const std::uint64_t seq : {1, 256, 257, 777, 1100}) {
    std::string bytes;
    encode(agent_added(seq), bytes);
    CHECK(includes(head, seq - 1, merkle::leaf_hash(bytes),
                   inclusion_proof(log.subtrees(), seq - 1, head.size)));
  }
}

TEST_CASE("A reader changes nothing in the folder") {
  ScratchLog running;
  fill(running, 3);
  ScratchLog copy;
  copy.copy_from(running);

  const auto before = copy.fingerprint();
  CHECK(copy.reader().record(3) == agent_added(3));
  CHECK(copy.fingerprint() == before);
}

TEST_CASE("A reader beside a writer that flushes and compacts always sees a whole log") {
  ScratchLog scratch;
  scratch.open();
  std::atomic<bool> writing = true;
  const std::jthread writer{[&] {
    for (std::uint64_t seq = 1; seq <= 150; ++seq) {
      Record record = agent_added(seq);
      record.result.reply = Refusal{.message = std::string(200'000, 'x')};
      scratch.append(record);
      scratch.sync();
    }
    writing = false;
  }};

  for (bool more = true; more;) {
    more = writing;
    const Audit result = audit(scratch.reader(), {}, {}, [](const Entry&, const Tally&) {});
    if (result.damage) FAIL(result.damage->message);
    if (!more) CHECK(result.sealed == 150);
  }
}

TEST_CASE("Decoding takes any bytes") {
  std::string bytes;
  encode(agent_added(1), bytes);

  std::size_t refused = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    CHECK_FALSE(decode(bytes.substr(0, at)));
    std::string altered = bytes;
    altered[at] = '\xff';
    refused += decode(altered) ? 0 : 1;
  }
  CHECK(refused > 0);
}

}  // namespace tipstaff::store
