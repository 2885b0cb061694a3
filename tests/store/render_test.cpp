#include <boost/json/parse.hpp>

#include <algorithm>

#include "kernel/base/sha256.hpp"
#include "kernel/machine/stream.hpp"
#include "kernel/render/json.hpp"
#include "kernel/render/record.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::render {
namespace {

Record judged(Action action) {
  const Verdict verdict{.attempt = {"a1"},
                        .outcome = Outcome::deny,
                        .reason = Reason::deny_rule,
                        .rule = RuleRef{"/etc/policy.toml", 14}};
  return {.seq = 7,
          .time = Instant{Duration{1'700'000'000'123}},
          .rules = 1,
          .stream = gate_stream({"app"}),
          .input = gate::Input{gate::Judge{{"a1"}, {"s1"}, std::move(action)}},
          .result = {.reply = verdict}};
}

Request upload() {
  return {.method = "POST",
          .secure = true,
          .host = {"paste.test"},
          .port = 443,
          .path = "/new",
          .body = Body{BodySeen::whole, 4, sha256("body")}};
}

}  // namespace

TEST_CASE("A record's JSON follows the schema") {
  const auto value = boost::json::parse(json(judged(upload())));

  CHECK(value.at("seq").as_int64() == 7);
  CHECK(value.at("time") == "2023-11-14T22:13:20.123Z");
  CHECK(value.at("cause").is_null());
  CHECK(value.at_pointer("/input/gate/judge/action/request/query").is_null());
  CHECK(value.at_pointer("/input/gate/judge/action/request/body/digest").as_string() ==
        hex(sha256("body")));
  CHECK(value.at_pointer("/result/reply/verdict/reason") == "denyRule");
  CHECK(value.at_pointer("/result/reply/verdict/deadline").is_null());
  CHECK(value.at_pointer("/result/events").as_array().empty());
}

TEST_CASE("A record's line tells the action and the verdict") {
  CHECK_THAT(line(judged(upload())),
             test::contains("7 2023-11-14T22:13:20.123Z gate/app judge attempt=a1 session=s1 POST "
                            "https://paste.test/new"));
  CHECK_THAT(line(judged(upload())), test::contains("=> deny (denyRule) rule=/etc/policy.toml:14"));
}

TEST_CASE("Whatever bytes were recorded, both forms are one line of harmless text") {
  std::string bytes = "\xe2\x80\xae";
  for (int byte = 0; byte < 256; ++byte) {
    bytes += static_cast<char>(byte);
  }
  Record record = judged(Malformed{bytes, bytes});
  record.stream.id = bytes;
  record.result.reply = Refusal{RefusalCode::invalid, bytes};
  if (GENERATE(false, true)) record.input = gate::Input{gate::Raise{{bytes}, bytes}};

  const auto harmless = [](char character) { return character >= ' ' && character <= '~'; };
  CHECK(std::ranges::all_of(line(record), harmless));
  CHECK(std::ranges::all_of(json(record), harmless));
  CHECK_NOTHROW(boost::json::parse(json(record)));
}

TEST_CASE("A JSON string keeps valid text exactly") {
  const std::string text = "\"quoted\\\" \n\t caf\xc3\xa9 \xf0\x9f\x94\x92";
  CHECK(boost::json::parse(json_string(text)).as_string() == text);
  CHECK(json_string("x\xffy") == "\"x\\ufffdy\"");
}

}  // namespace tipstaff::render
