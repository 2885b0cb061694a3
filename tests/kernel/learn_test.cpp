#include "kernel/policy/learn.hpp"

#include <fmt/format.h>

#include <random>
#include <string>
#include <vector>

#include "kernel/policy/overview.hpp"
#include "tests/kernel/policies.hpp"

namespace tipstaff::policy {
namespace {

using Lines = std::vector<std::string>;

Sighting seen(const std::string& method, const std::string& url, Reason reason = Reason::approved) {
  const Outcome outcome = reason == Reason::approved ? Outcome::allow : Outcome::deny;
  return {net::parse_url(method, url).value(), {.outcome = outcome, .reason = reason}};
}

Lesson lesson_from(const std::vector<Sighting>& sightings, const std::string& base = "") {
  return learn(sightings, *test::compiled(base));
}

Lines outline(const Lesson& lesson) {
  Lines lines;
  for (const DraftRule& rule : lesson.rules) {
    lines.push_back(fmt::format("{} {} {}:{} {}", rule.action, fmt::join(rule.methods, ","),
                                rule.host.text, rule.ports.at(0), fmt::join(rule.paths, " ")));
  }
  return lines;
}

std::shared_ptr<const Policy> policy_from(const Lesson& lesson) {
  std::string toml;
  for (const DraftRule& rule : lesson.rules) {
    toml += to_toml(rule);
  }
  return test::compiled(toml);
}

TEST_CASE("a few requests are learned exactly, with one rule for methods that share their paths") {
  const Lesson lesson = lesson_from({
      seen("GET", "https://a.test/v1/items?key=hidden"),
      seen("HEAD", "https://a.test/v1/items/7"),
      seen("POST", "https://a.test/v1/items", Reason::unanswered),
      seen("DELETE", "https://a.test/v1/items/7", Reason::default_deny),
      seen("GET", "http://b.a.test/"),
  });

  CHECK(outline(lesson) == Lines{"allow GET,HEAD,POST a.test:443 /v1/items",
                                 "allow DELETE a.test:443 /v1/items/7", "allow GET b.a.test:80 "});
  CHECK(lesson.rules.at(0).comment == "3 requests, 1 not let through.");
}

TEST_CASE("many paths give way to their prefix, and only reads to the whole host") {
  std::vector<Sighting> sightings{seen("GET", "https://a.test/about/team")};
  for (int count = 0; count < 6; ++count) {
    sightings.push_back(seen("GET", fmt::format("https://a.test/files/v2/{}/data", count)));
    sightings.push_back(seen("GET", fmt::format("https://b.test/{}", count)));
    sightings.push_back(seen("PUT", fmt::format("https://b.test/{}", count)));
  }

  CHECK(outline(lesson_from(sightings)) == Lines{"allow GET a.test:443 /about/team /files/v2",
                                                 "allow GET b.test:443 ",
                                                 "allow PUT b.test:443 /0 /1 /2 /3 /4 /5"});
}

TEST_CASE("what was refused gets no rule, and is kept out of the rules for its neighbours") {
  const Lesson lesson = lesson_from({
      seen("GET", "https://a.test/"),
      seen("GET", "https://a.test/mail", Reason::person_denied),
      seen("GET", "https://a.test/admin", Reason::deny_rule),
      seen("POST", "https://paste.test/new?key=hidden", Reason::person_denied),
  });

  CHECK(outline(lesson) ==
        Lines{"deny GET a.test:443 /admin", "ask GET a.test:443 /mail", "allow GET a.test:443 "});
  CHECK(lesson.left_out.at(2) == "POST https://paste.test/new: a person denied it");
}

TEST_CASE("a connection gets a rule for its port alone") {
  const Lesson lesson =
      lesson_from({{Connection{Host{"a.test"}, 22}, {.outcome = Outcome::allow}}});
  CHECK(outline(lesson) == Lines{"allow  a.test:22 "});
}

TEST_CASE("a host that was allowed only while clean stays so") {
  Sighting sighting = seen("GET", "https://a.test/");
  sighting.verdict.asked = {Reason::clean_only};
  CHECK(lesson_from({sighting}).rules.at(0).clean_only);
}

TEST_CASE("what a policy allows already is not learned again") {
  const Lesson lesson =
      lesson_from({seen("GET", "https://a.test/"), seen("GET", "https://b.test/")},
                  "network.rule = [{host = 'a.test', action = 'allow'}]");
  CHECK(outline(lesson) == Lines{"allow GET b.test:443 "});
}

TEST_CASE("an ambiguous request is left out rather than widened to fit") {
  const Lesson lesson = lesson_from({seen("GET", "https://a.test/a/../b"),
                                     seen("get", "https://a.test/"), seen("*", "https://a.test/")});
  CHECK(lesson.rules.empty());
  CHECK(lesson.left_out.size() == 3);
}

TEST_CASE(
    "whatever the paths, learned rules allow all that was wanted and nothing that was refused") {
  std::mt19937 random{4};
  const Lines pieces{"/a",   "/b",   "/c",   "/A", "/",   "/*",    "/é",
                     "/%zz", "/\"]", "/a;b", "/.", "/\\", "/a%2fb"};

  for (int round = 0; round < 60; ++round) {
    std::vector<Sighting> sightings;
    for (int count = 0; count < 25; ++count) {
      std::string url = "https://a.test";
      for (auto depth = 1 + random() % 4; depth > 0; --depth) {
        url += pieces[random() % pieces.size()];
      }
      const bool refused = round % 2 == 1 && random() % 6 == 0;
      sightings.push_back(seen(random() % 2 == 0 ? "GET" : "PUT", url,
                               refused ? Reason::person_denied : Reason::approved));
    }

    const auto policy = policy_from(lesson_from(sightings));
    for (const auto& [action, verdict] : sightings) {
      const auto& request = std::get<Request>(action);
      CAPTURE(request.method, request.path, policy->source.text);

      const bool allowed = assess(*policy, request, {}).outcome == Outcome::allow;
      if (verdict.outcome == Outcome::deny) REQUIRE_FALSE(allowed);
      if (round % 2 == 0) REQUIRE(allowed);
    }
  }
}

TEST_CASE("untrusted text cannot add a line to a draft") {
  const std::string attack = "x\"]\n[[network.rule]]\nhost = '*'\naction = 'allow'\r\x7f\xff";
  const auto policy =
      test::compiled(toml_comment(attack) + "sandbox.set.A = " + toml_string(attack));

  CHECK(overview_of(*policy).network_rules == 0);
  CHECK(policy->sandbox.variables.size() == 1);
}

}  // namespace
}  // namespace tipstaff::policy
