#include <algorithm>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/placeholder.hpp"
#include "kernel/secret/range.hpp"
#include "kernel/secret/scrubber.hpp"
#include "tests/kernel/streams.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

const std::string real_value = R"(sk-9f+/=" \%41&é~~~?z)";
const std::string stand_in = "sk-" + secret::mark_for("key", {"TOKEN"});

secret::Scrubber scrubber_for(std::string_view value,
                              content::Wrapping wrapping = content::Wrapping::plain) {
  secret::Scrubber scrubber;
  scrubber.add(std::make_shared<secret::Substitutions>(secret::disguises_of(value, stand_in)));
  scrubber.begin_body(wrapping);
  return scrubber;
}

std::string scrubbed(secret::Scrubber scrubber, std::string_view wire, unsigned seed) {
  std::string out;
  for (const std::string& piece : cut_up(wire, seed)) {
    out += scrubber.scrub_body(piece, false).value();
  }
  return out.append(scrubber.scrub_body({}, true).value());
}

}  // namespace

TEST_CASE("a secret becomes its placeholder in every spelling, wherever it is cut") {
  const std::vector<std::string> spellings{
      real_value,
      content::percent_encoded(real_value),
      "%73k-9f%2b/%3d%22+%5c%2541%26%c3%a9%7E~~%3fz",
      R"(sk-9f+/=\" \\%41&é~~~?z)",
      R"(\u0073k-9f\u002B\/\u003d\" \\%41\u0026\u00e9~~~?z)",
      R"(sk-9f&#43;&#x2F;=&quot; \%41&amp;&#233;~~~?z)",
  };
  for (const std::string& spelling : spellings) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      CAPTURE(spelling, seed);
      REQUIRE(scrubbed(scrubber_for(real_value), "sk-9" + spelling + spelling + " sk-", seed) ==
              "sk-9" + stand_in + stand_in + " sk-");
    }
  }
  CHECK(scrubbed(scrubber_for(real_value), hex(real_value), 1) == hex(stand_in));
  CHECK(scrubbed(scrubber_for("x"), "axa", 0) == "a" + stand_in + "a");
}

TEST_CASE("base64 that holds a secret still decodes, to the placeholder, at any alignment") {
  for (const std::string& value : {real_value, real_value + "1", real_value + "12"}) {
    for (const std::string before : {"", "u:", "us:", "use:"}) {
      for (const std::string after : {"", "}", "}}", "}}}"}) {
        CAPTURE(value, before, after);
        std::string symbols = base64(before + value + after);
        const std::string out = scrubbed(scrubber_for(value), symbols, 0);
        const std::string decoded = from_base64(out).value();
        REQUIRE(decoded.starts_with(before));
        REQUIRE(decoded.find(stand_in) != std::string::npos);
        REQUIRE(decoded.ends_with(after));

        const std::string escaped = content::percent_encoded(symbols);
        REQUIRE(scrubbed(scrubber_for(value), escaped, 1).starts_with(out.substr(0, 40)));
        std::ranges::replace(symbols, '+', '-');
        std::ranges::replace(symbols, '/', '_');
        REQUIRE(scrubbed(scrubber_for(value), symbols, 1).starts_with(out.substr(0, 40)));
      }
    }
  }
}

TEST_CASE("the longer of two secrets that start alike is replaced whole") {
  const auto table = std::make_shared<secret::Substitutions>(
      std::vector<secret::Substitution>{{"token", "A"}, {"token-two", "B"}});
  secret::Scrubber scrubber;
  scrubber.add(table);
  CHECK(scrubbed(scrubber, "token-two token-tw token", 0) == "B A-tw A");
}

TEST_CASE("the scrubber keeps back only what could become a secret, and changes nothing else") {
  secret::Scrubber scrubber = scrubber_for(real_value);
  CHECK(scrubber.scrub_body("data: sk-9\n\n", false) == "data: sk-9\n\n");
  CHECK(scrubber.scrub_body("data: sk-9", false) == "data: ");
  CHECK(scrubber.scrub_body("!", false) == "sk-9!");

  const std::string bytes = noise(50'000, 3);
  CHECK(scrubbed(scrubber_for(real_value), bytes, 100) == bytes);
}

TEST_CASE("a compressed body is scrubbed as it arrives, and leaves compressed") {
  using enum content::Wrapping;
  const std::string filler(100'000, 'x');
  const std::string text = filler + real_value + "\n";
  const std::string zlib = packed(text, deflate);

  for (unsigned seed = 0; seed < 6; ++seed) {
    const std::string want = filler + stand_in + "\n";
    REQUIRE(unpacked(scrubbed(scrubber_for(real_value, gzip), packed(text, gzip), seed)) == want);
    REQUIRE(unpacked(scrubbed(scrubber_for(real_value, deflate), zlib, seed)) == want);
    const std::string bare = zlib.substr(2, zlib.size() - 6);
    REQUIRE(unpacked(scrubbed(scrubber_for(real_value, deflate), bare, seed)) == want);
  }

  const std::string members =
      packed(real_value.substr(0, 5), gzip) + packed(real_value.substr(5), gzip);
  CHECK(unpacked(scrubbed(scrubber_for(real_value, gzip), members, 1)) == stand_in);

  std::string event;
  content::Deflater{gzip}.deflate("data: 1\n\n", content::Deflater::Flush::so_far, event);
  secret::Scrubber streaming = scrubber_for(real_value, gzip);
  CHECK(unpacked(streaming.scrub_body(event, false).value()) == "data: 1\n\n");
  CHECK_FALSE(streaming.scrub_body({}, true));
  CHECK_FALSE(scrubber_for(real_value, gzip).scrub_body(packed("a", gzip) + real_value, true));
}

TEST_CASE("WebSocket messages are scrubbed across their fragments, and framed anew") {
  const std::string large(70'000, 'x');
  const std::string wire = frame(1, false, "<" + real_value.substr(0, 7)) +
                           frame(9, true, real_value) + frame(0, true, real_value.substr(7) + ">") +
                           frame(2, true, large + real_value) + frame(1, true, "sk-") +
                           frame(1, true, "");
  const std::string want = frame(1, false, "<") + frame(9, true, stand_in) +
                           frame(0, true, stand_in + ">") + frame(2, true, large + stand_in) +
                           frame(1, true, "sk-") + frame(1, true, "");
  for (unsigned seed = 1; seed < 6; ++seed) {
    REQUIRE(scrubbed(scrubber_for(real_value, content::Wrapping::websocket), wire, seed) == want);
  }
  CHECK_FALSE(
      scrubber_for(real_value, content::Wrapping::websocket).scrub_body("\xc1\x01x", false));
}

TEST_CASE("a range is widened, and cut back only from a response that has its margins") {
  const auto range = secret::WidenedRange::of("bytes=12-14", 10).value();
  CHECK(range.header() == "bytes=2-24");
  for (const char* short_of_it : {"bytes 3-24/99", "bytes 2-23/99", "bytes 2-24/*", "2-24/99"}) {
    CHECK_FALSE(range.excerpt_of(short_of_it));
  }
  CHECK(range.excerpt_of("bytes 2-11/12").value().size == 0);

  secret::Excerpt excerpt = range.excerpt_of("bytes 2-15/16").value();
  CHECK(excerpt.content_range == "bytes 12-14/16");
  CHECK(excerpt.take("234567").empty());
  CHECK(excerpt.take("89abc") == "c");
  CHECK(excerpt.take("def") == "de");

  CHECK(secret::WidenedRange::of("bytes=-5", 10).value().header() == "bytes=-15");
  CHECK(secret::WidenedRange::of("bytes=5-", 10).value().header() == "bytes=0-");
  for (const char* other : {"bytes=0-1,5-6", "bytes=-", "bytes=9-1", "lines=1-2", "bytes=1--2"}) {
    CHECK_FALSE(secret::WidenedRange::of(other, 10));
  }
}

TEST_CASE("a placeholder works under its present prefix, an earlier one or none") {
  const std::string mark = secret::mark_for("key", {"TOKEN"});
  const registry::Secret rotated{
      .versions = {{.binding = {.prefix = "new_"}}, {.binding = {.prefix = "older-"}}}};

  CHECK(secret::placeholder_of(&rotated, mark) == "new_" + mark);
  CHECK(secret::swapped("new_" + mark + " older-" + mark + " x" + mark,
                        secret::placeholders_of(rotated, mark), "V") == "V V xV");
  CHECK(mark != secret::mark_for("other key", {"TOKEN"}));
  CHECK(mark != secret::mark_for("key", {"OTHER"}));
}

TEST_CASE("a placeholder that would finish an escape stays, in a text and in a stream") {
  const std::string text = R"(%mark %4mark %41mark \mark \u004mark \u0041mark \nmark)";
  const std::string want = R"(%mark %4mark %41V \mark \u004mark \u0041V \nV)";
  CHECK(secret::swapped(text, {"mark"}, "V") == want);

  const auto table =
      std::make_shared<secret::Substitutions>(std::vector<secret::Substitution>{{"mark", "V"}});
  for (unsigned seed = 0; seed < 6; ++seed) {
    secret::Replacer stream{table, secret::Replacer::Where::outside_escapes};
    std::string out;
    for (const std::string& piece : cut_up(text, seed)) {
      out += stream.feed(piece, false);
    }
    REQUIRE(out.append(stream.feed({}, true)) == want);
  }
}

TEST_CASE("hosts and places are made canonical, and doubtful ones are refused") {
  CHECK(secret::parse_bound_host("BÜCHER.Example.") == BoundHost{{"xn--bcher-kva.example"}});
  CHECK(secret::parse_bound_host("*.example.com:8443") == BoundHost{{"example.com"}, true, 8443});
  CHECK(secret::parse_place("header:X-Key") == SecretPlace{RequestPart::header, "x-key"});

  for (const char* host :
       {"", "*", "*.com", "https://a.test", "a.test,b.test", "*.1.2.3.4", "a:0"}) {
    CAPTURE(host);
    CHECK_FALSE(secret::parse_bound_host(host));
  }
  for (const char* place :
       {"", "header", "header:", "header:Host", "query:a b", "path:x", "body:"}) {
    CAPTURE(place);
    CHECK_FALSE(secret::parse_place(place));
  }
}

}  // namespace tipstaff::test
