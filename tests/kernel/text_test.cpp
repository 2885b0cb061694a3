#include <chrono>
#include <string>

#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::text {
namespace {

using namespace std::chrono_literals;

TEST_CASE("ordinary text in any script is printed as it is") {
  CHECK(printable("naïve 日本語 🙂 a\\b") == "naïve 日本語 🙂 a\\b");
}

TEST_CASE("what a terminal would obey or hide becomes a visible escape") {
  CHECK(printable(std::string{"a\0\n\r\x1b\x7f", 6}) == R"(a\x00\n\r\x1b\x7f)");
  CHECK(printable("\u009b\u200b\u2028\U000E0041") == R"(\u{009b}\u{200b}\u{2028}\u{e0041})");
  CHECK(printable(std::string{'\xe2', '\x80', '\xae'}) == R"(\u{202e})");
  CHECK(printable("\x9b\xc0\xaf\xed\xa0\x80\xe2\x82") == R"(\x9b\xc0\xaf\xed\xa0\x80\xe2\x82)");
}

TEST_CASE("text over the limit is cut between characters and says so") {
  CHECK(printable("abcd", 4) == "abcd");
  CHECK(printable("abcé", 4) == "abc... (2 more bytes)");
}

TEST_CASE("durations are read and written in the same units") {
  for (const char* text : {"500ms", "30s", "2m", "1h30m", "1d", "1s500ms", "365d"}) {
    CHECK(format_duration(parse_duration(text).value()) == text);
  }
  CHECK(parse_duration("90m").value() == 1h + 30min);
  CHECK(format_duration(25h + 5min + 1s) == "1d1h");
  CHECK(format_duration(-1s) == "0s");
}

TEST_CASE("a duration without a unit, of nothing or of over a year is refused") {
  for (const char* text :
       {"", "5", "m", "0s", "-1s", "1.5h", "2M", "1m1h", "1s1s", "1ms1s", "1h30", " 1s", "366d",
        "365d1ms", "99999999999999999999s", "9223372036854775807d"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("an age may be up to a hundred years") {
  CHECK(parse_age("36500d").value() == std::chrono::days{36500});
  CHECK_FALSE(parse_age("36500d1ms"));
}

TEST_CASE("an instant is written in UTC with milliseconds") {
  CHECK(format_instant(Instant{}) == "1970-01-01T00:00:00.000Z");
  CHECK(format_instant(Instant{1'709'251'199'007ms}) == "2024-02-29T23:59:59.007Z");
}

}  // namespace
}  // namespace tipstaff::text
