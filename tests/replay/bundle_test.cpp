#include "replay/bundle.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <sstream>

#include "kernel/base/base64.hpp"
#include "tests/replay/stage.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::replay {
namespace {

struct Bundled : test::Stage {
  using Lines = std::vector<boost::json::value>;

  Bundled() {
    pad_to(600);
    sync();
    key = reader().key;
  }

  [[nodiscard]] Lines bundle(Range range) const {
    std::stringstream out;
    store::must(write_bundle(reader(), range, out, {}));

    Lines lines;
    for (std::string line; std::getline(out, line);) {
      lines.push_back(boost::json::parse(line));
    }
    return lines;
  }

  [[nodiscard]] Verification checked(const Lines& lines) const {
    std::stringstream in;
    for (const auto& line : lines) {
      in << boost::json::serialize(line) << '\n';
    }
    return store::must(verify_bundle(in, {.key = key}));
  }

  merkle::PublicKey key;
};

}  // namespace

TEST_CASE_METHOD(Bundled, "A bundle of any range verifies with only the public key") {
  for (const Range range : {Range{1, 1}, {1, 600}, {2, 256}, {257, 512}, {300, 377}, {600, 600}}) {
    const Verification result = checked(bundle(range));
    CHECK(result.integrity() == Integrity::intact);
    CHECK(result.findings.derived == (range.first == 1 ? range.last : 0));
  }
}

TEST_CASE_METHOD(Bundled, "A bundle ends where the newest checkpoint does") {
  const std::uint64_t sealed = seq();
  pad_to(610);
  CHECK(checked(bundle({590, 610})).part.value().last == sealed);
  CHECK_THROWS_WITH(bundle({sealed + 1, 610}), test::contains("under a checkpoint"));
}

TEST_CASE_METHOD(Bundled, "A bundle that was changed does not verify") {
  Lines lines = bundle({300, 310});
  std::string words;

  SECTION("a record") {
    lines[3].at("record") = lines[4].at("record");
    words = "tampered: record 302 was altered";
  }
  SECTION("a record with its hash") {
    lines[3].at("record") = lines[4].at("record");
    lines[3].at("hash") = lines[4].at("hash");
    words = "tampered: the proof does not tie records 300 to 310";
  }
  SECTION("a record removed") {
    lines.erase(lines.begin() + 3);
    words = "tampered: record 302 is missing";
  }
  SECTION("the end cut off") {
    lines.pop_back();
    words = "truncated: the bundle ends without record 310";
  }
  SECTION("the end cut off, and the header made to agree") {
    lines.pop_back();
    lines[0].at("last") = 309;
    words = "tampered: the proof does not tie";
  }
  SECTION("a record added") {
    lines.push_back(lines.back());
    words = "tampered: the bundle goes on";
  }
  SECTION("the tree before it") {
    lines[0].at("peaks").at(0) = base64(bytes_of(sha256("another")));
    words = "tampered: the proof does not tie";
  }
  SECTION("another log's, whole") {
    lines = Bundled{}.bundle({300, 310});
    words = "tampered: the log has another key";
  }
  SECTION("another log's checkpoint") {
    lines[0].at("checkpoint") = Bundled{}.checkpoint();
    words = "tampered: the bundle's checkpoint is not signed";
  }

  CHECK_THAT(to_text(checked(lines)), test::contains(words));
}

TEST_CASE_METHOD(Bundled, "No bundle is made of records that were forged") {
  test::Forger forger{*this};
  forger.alter(305, forger.record(307));
  CHECK_THROWS_WITH(bundle({300, 310}), test::contains("do not match"));
}

}  // namespace tipstaff::replay
