#include "kernel/action/action.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include "kernel/action/canonical_json.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/net/request.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff {
namespace {

std::string content_of(const std::filesystem::path& path) {
  std::ifstream file{path, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

std::string canonical_or_error(const std::string& json, const Limits& limits = {}) {
  const auto result = canonical_json(json, limits);
  return result ? *result : result.error();
}

Request post(const char* url, std::optional<Body> body = {}) {
  Request request = net::parse_url("POST", url).value();
  request.body = body;
  return request;
}

TEST_CASE("canonical JSON passes the RFC 8785 vectors") {
  const std::filesystem::path vectors = "../shared/vectors/jcs";
  if (!std::filesystem::exists(vectors)) {
    WARN("skipped: there is no " << vectors);
    return;
  }

  int count = 0;
  for (const auto& input : std::filesystem::directory_iterator{vectors / "input"}) {
    CAPTURE(input.path());
    CHECK(canonical_or_error(content_of(input)) ==
          content_of(vectors / "output" / input.path().filename()));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("canonical JSON sorts keys by UTF-16 and drops all spacing") {
  CHECK(
      canonical_or_error(R"( {"b": [1, {}], "\ufb33": 1, "\ud83d\ude02": [], "a": "\/\u000a"} )") ==
      "{\"a\":\"/\\n\",\"b\":[1,{}],\"\U0001F602\":[],\"\uFB33\":1}");
}

TEST_CASE("numbers are written as ECMAScript writes them") {
  CHECK(canonical_or_error("[-0,-0.0,1.0,1e2,-1.50,1e20,1e21,1e-6,1e-7,123.456e-2]") ==
        "[0,0,1,100,-1.5,100000000000000000000,1e+21,0.000001,1e-7,1.23456]");
  CHECK(canonical_or_error("[5e-324,1.7976931348623157e308,333333333.33333329]") ==
        "[5e-324,1.7976931348623157e+308,333333333.3333333]");
  CHECK(canonical_or_error("-2.50") == "-2.5");
}

TEST_CASE("an integer too large for a double keeps its digits") {
  const std::string json =
      "[9007199254740993,-18446744073709551617,123456789012345678901234567890]";
  CHECK(canonical_or_error(json) == json);
}

TEST_CASE("JSON that readers would take in different ways is refused") {
  CHECK_THAT(canonical_or_error(R"([{"a":1,"\u0061":2}])"), test::contains(R"("a" twice)"));

  for (const char* json : {"", "{", "[1,]", "{} {}", "1 2", "01", "NaN", "1e999", R"("\ud800")",
                           R"("\udc00")", "\"\xff\"", "\"\xc0\xaf\"", "/**/1"}) {
    CAPTURE(json);
    CHECK_FALSE(canonical_json(json));
  }
}

TEST_CASE("JSON over a limit is refused by that limit's name") {
  CHECK(canonical_json(std::string(128, '[') + std::string(128, ']')));
  CHECK_THAT(canonical_or_error(std::string(129, '[') + std::string(129, ']')),
             test::contains("128 levels"));
  CHECK_THAT(canonical_or_error("[1,2]", {.tool_arguments = 4}), test::contains("4 bytes"));
}

TEST_CASE("texts that are not UTF-8 keep distinct JSON strings") {
  CHECK(json_string("\xfe\xff") == R"("\udcfe\udcff")");
  CHECK(json_string("\\udcfe") == R"("\\udcfe")");
  CHECK(json_string(std::string{"\0\x7f", 2}) == "\"\\u0000\x7f\"");
}

TEST_CASE("an action's digest is that of its canonical JSON") {
  const Request request = post("https://a.test/new?x", Body{BodySeen::whole, 2, sha256("hi")});
  const auto json = canonical_json(R"({"kind": "request", "target": "https://a.test/new?x",
      "arguments": {"method": "POST", "body": {"size": 2, "seen": "whole", "digest": ")" +
                                   hex(sha256("hi")) + "\"}}}");

  CHECK(digest_of(request) == sha256(json.value()));
}

TEST_CASE("any difference between two actions changes the digest") {
  const std::vector<Action> actions{
      post("https://a.test/"),
      post("http://a.test:443/"),
      post("https://a.test:444/"),
      post("https://b.test/"),
      post("https://a.test/?"),
      post("https://a.test/?a"),
      post("https://a.test/a"),
      post("https://a.test/%61"),
      post("https://a.test/", Body{BodySeen::whole, 1, sha256("a")}),
      post("https://a.test/", Body{BodySeen::whole, 1, sha256("b")}),
      post("https://a.test/", Body{BodySeen::start, 1, sha256("a")}),
      net::parse_url("OPTIONS", "https://a.test/").value(),
      net::parse_url("OPTIONS", "https://a.test").value(),
      Connection{Host{"a.test"}, 443},
      Command{{"rm", "a b"}, "/w"},
      Command{{"rm", "a", "b"}, "/w"},
      Command{{"rm", "a\",\"b"}, "/w"},
      Command{{"rm", "a b"}, "/x"},
      Malformed{"a.test:443", ""},
  };

  std::set<Digest> digests;
  for (const Action& action : actions) {
    digests.insert(digest_of(action));
  }
  CHECK(digests.size() == actions.size());
}

TEST_CASE("a summary is one short line that cannot drive a terminal") {
  CHECK(summary_of(post("https://paste.test/new")) == "POST https://paste.test/new");
  CHECK(summary_of(Connection{Host{"::1"}, 22}) == "connection to [::1]:22");
  CHECK(summary_of(Command{{"sh", "-c", "it's\n\x1b[2J", ""}, "/w"}) ==
        R"(run sh -c 'it'\''s\n\x1b[2J' '')");
  CHECK(summary_of(Command{{std::string(100'000, 'a')}, "/w"}).size() < 500);
}

}  // namespace
}  // namespace tipstaff
