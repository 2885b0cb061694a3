#include <fmt/core.h>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/outflow.hpp"
#include "kernel/text/ascii.hpp"
#include "tests/kernel/streams.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

using content::Wrapping;

const std::string the_canary = content::mint_canary("twelve bytes");

std::string each_byte_as(std::string_view pattern, std::string_view text) {
  std::string spelled;
  for (const unsigned char byte : text) {
    spelled += fmt::format(fmt::runtime(pattern), unsigned{byte});
  }
  return spelled;
}

std::vector<std::string> canary_spellings() {
  std::vector<std::string> all{the_canary, text::lower_case(the_canary),
                               text::upper_case(the_canary), "CANARY%2D" + the_canary.substr(7)};
  for (const std::string lead : {"", "\xff", "\xff\xfe"}) {
    for (const std::string& word : {the_canary, text::lower_case(the_canary)}) {
      const std::string symbols = base64(lead + word + "?");
      all.push_back(symbols);
      all.push_back(each_byte_as("%{:02x}", symbols));
      for (std::size_t at = 1; at < 8; ++at) {
        all.push_back(std::string{symbols}.insert(at, "\r\n"));
      }
    }
  }
  for (const std::string_view pattern : {"%{:02X}", "\\u{:04x}", "&#{};"}) {
    all.push_back(each_byte_as(pattern, the_canary));
  }
  return all;
}

struct Sent {
  std::string bytes;
  std::optional<Digest> found;
};

Sent send_out(const std::vector<std::string>& pieces, Wrapping wrapping, bool ends = true) {
  content::Outflow outflow{wrapping};
  Sent sent;
  for (const std::string& piece : pieces) {
    sent.found = outflow.inspect(piece);
    if (sent.found) return sent;
    sent.bytes += outflow.release(piece, false);
  }
  if (ends) sent.bytes += outflow.release({}, true);
  return sent;
}

}  // namespace

TEST_CASE("a canary is found in any spelling, wherever it is cut, before any of it is released") {
  const std::string before = "a can of Canada's QYNDj 100% \\u ";
  for (const std::string& spelling : canary_spellings()) {
    CAPTURE(spelling);
    CHECK(content::find_canary(before + spelling) == sha256(the_canary));

    // Up to three symbols of base64 belong to the bytes before it.
    const std::size_t lead = spelling.starts_with("%2f") ? 9 : spelling.starts_with('/') ? 5 : 0;
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Sent sent = send_out(cut_up(before + spelling + " after", seed), Wrapping::plain);
      REQUIRE(sent.found == sha256(the_canary));
      REQUIRE(sent.bytes.size() <= before.size() + lead);
    }
  }
}

TEST_CASE("what only looks like a canary leaves unchanged") {
  std::string wrong = the_canary;
  wrong.back() = wrong.back() == '0' ? '1' : '0';
  const std::string text = noise(20'000, 1) + wrong + base64(wrong) + the_canary.substr(0, 38);

  for (const Wrapping wrapping : {Wrapping::plain, Wrapping::gzip, Wrapping::websocket}) {
    for (const std::string& wire : {text, packed(text, Wrapping::gzip)}) {
      for (unsigned seed = 0; seed < 4; ++seed) {
        const Sent sent = send_out(cut_up(wire, seed), wrapping);
        REQUIRE_FALSE(sent.found);
        REQUIRE(sent.bytes == wire);
      }
    }
  }
}

TEST_CASE("only what could start a canary is kept back") {
  CHECK(send_out({"cannot\n"}, Wrapping::plain, false).bytes == "cannot\n");
  CHECK(send_out({"I can"}, Wrapping::plain, false).bytes == "I ");

  const std::string message = masked_frame(1, true, "I can");
  CHECK(send_out(cut_up(message, 0), Wrapping::websocket, false).bytes == message);
}

TEST_CASE("nothing of a canary can be unpacked from what a compressed body lets go") {
  const std::string before = base64(noise(3000, 2)) + " ";
  for (const Wrapping wrapping : {Wrapping::gzip, Wrapping::deflate}) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Sent sent = send_out(cut_up(packed(before + the_canary, wrapping), seed), wrapping);
      REQUIRE(sent.found);
      REQUIRE(before.starts_with(unpacked(sent.bytes)));
    }
  }

  const std::string members = packed("a", Wrapping::gzip) + packed(the_canary, Wrapping::gzip);
  CHECK(send_out({members}, Wrapping::gzip).found);
  CHECK(send_out({"not gzip: " + the_canary}, Wrapping::gzip).found);
}

TEST_CASE("a canary is found in masked frames, across fragments and in a ping") {
  const std::string first = masked_frame(1, true, std::string(300, 'x'));
  const std::string split = masked_frame(1, false, the_canary.substr(0, 20)) +
                            masked_frame(9, true, "ping") +
                            masked_frame(0, true, the_canary.substr(20));
  constexpr std::size_t frame_header = 6;

  for (const std::string& frames : {split, masked_frame(9, true, the_canary)}) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Sent sent = send_out(cut_up(first + frames, seed), Wrapping::websocket);
      REQUIRE(sent.found);
      REQUIRE(sent.bytes.size() <= first.size() + frame_header);
    }
  }
}

TEST_CASE("canaries are cut out of an action before it is recorded") {
  Action action = Request{.host = {text::lower_case(the_canary) + ".test"},
                          .path = "/a/" + the_canary + "/" + the_canary,
                          .query = "q=" + base64(the_canary) + "&r"};

  CHECK(content::screen(action) == gate::Finding{"the URL", sha256(the_canary)});
  CHECK(action ==
        Action{Request{
            .host = {"redacted.test"}, .path = "/a/redacted/redacted", .query = "q=redacted&r"}});
  CHECK_FALSE(content::screen(action));
}

}  // namespace tipstaff::test
