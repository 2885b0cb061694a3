#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "kernel/policy/overview.hpp"
#include "tests/kernel/policies.hpp"

namespace tipstaff::policy {
namespace {

using test::compiled;
using test::contains;
using Strings = std::vector<std::string>;

std::string problems_in(const std::string& text, const Limits& limits = {}) {
  const auto result = compile({.path = "p.toml", .text = text}, limits);
  return result ? "accepted" : result.error();
}

/// The lines go on line 4.
std::string problems_in_rule(const std::string& lines) {
  return problems_in("[[network.rule]]\nhost = 'a.test'\naction = 'deny'\n" + lines);
}

TEST_CASE("the empty policy asks about everything and taints the whole workspace") {
  const auto policy = compile({}).value();

  CHECK(test::judged(*policy, "GET", "https://a.test/") == "defaultAsk");
  CHECK(policy->profile == Profile::balanced);
  CHECK(policy->ask_timeout == std::chrono::minutes{2});
  CHECK(policy->sandbox.private_paths == Strings{"."});
  CHECK_FALSE(tool_rule(*policy, "any").rule);
}

TEST_CASE("every key is read") {
  const auto policy = compiled(R"(profile = "paranoid"
    [network]
    default = "deny"
    ask_timeout = "1h30m"
    upstream_ca = ["company.pem"]
    [network.hosts]
    "API.test" = "127.0.0.1"
    "both.test" = ["[::1]", "127.0.0.1"]
    [sandbox]
    read = ["~/.cargo"]
    write = ["/srv/out"]
    env = ["EDITOR"]
    secrets = ["GITHUB_TOKEN"]
    images = ["dev:latest"]
    private = [".env"]
    set.CI = "1"
  )");

  CHECK(policy->profile == Profile::paranoid);
  CHECK(test::judged(*policy, "GET", "https://a.test/") == "defaultDeny");
  CHECK(policy->ask_timeout == std::chrono::minutes{90});
  CHECK(policy->authority_files.at(0).path == "company.pem");
  CHECK(policy->authority_files.at(0).line == 5);
  CHECK(fixed_addresses(*policy, Host{"api.test"}) == Strings{"127.0.0.1"});
  CHECK(fixed_addresses(*policy, Host{"both.test"}) == Strings{"::1", "127.0.0.1"});
  CHECK(policy->sandbox.read == Strings{"~/.cargo"});
  CHECK(policy->sandbox.write == Strings{"/srv/out"});
  CHECK(policy->sandbox.env == Strings{"EDITOR"});
  CHECK(policy->sandbox.variables.at("CI") == "1");
  CHECK(policy->sandbox.secrets == Strings{"GITHUB_TOKEN"});
  CHECK(policy->sandbox.images == Strings{"dev:latest"});
  CHECK(policy->sandbox.private_paths == Strings{".env"});
}

TEST_CASE("a policy's ports are those on which traffic may be let out") {
  const auto policy = compiled(R"([network]
      allow_private = ["127.0.0.1:5432", "10.0.0.0/8"]
      rule = [{host = "*", ports = [25], action = "deny"},
              {host = "*", ports = [22, 443], action = "ask"}])");
  CHECK((policy->ports == std::set<std::uint16_t>{22, 443, 5432}));
}

TEST_CASE("a byte order mark and CRLF change neither a rule nor its line") {
  const auto policy =
      compiled("\xEF\xBB\xBF# a\r\n[[network.rule]]\r\nhost = 'a.test'\r\naction = 'deny'\r\n");
  CHECK(test::judged(*policy, "GET", "https://a.test/") == "denyRule:2");
}

TEST_CASE("damage from an editor or a web page is named") {
  CHECK_THAT(problems_in({"\xFF\xFE#\0", 4}),
             contains("p.toml:1: not valid TOML: the file is UTF-16"));
  CHECK_THAT(problems_in("# a\rprofile = 'yolo'\r"), contains("bare CR"));
  CHECK_THAT(problems_in("```toml\n"), contains("Markdown fence"));
  CHECK_THAT(problems_in("\r\nprofile = \u201Cyolo\u201D\r\n"),
             contains("2: not valid TOML: the line has curly"));
  CHECK_THAT(problems_in("profile\u00A0= 'yolo'"), contains("non-breaking space"));
  CHECK_THAT(overview_of(*compiled("\n")).warnings.at(0), contains("the policy is empty"));
}

TEST_CASE("an unknown key is named with its line and the nearest known key") {
  CHECK(problems_in_rule("clean-only = true") ==
        R"(p.toml:4: unknown key "clean-only" in [[network.rule]]; did you mean "clean_only"?)");
  CHECK(problems_in("\n[netwrok]") ==
        R"(p.toml:2: unknown key "netwrok"; did you mean "network"?)");
  CHECK_THAT(problems_in("[[network.rules]]"), contains(R"(did you mean "rule"?)"));
  CHECK_THAT(problems_in("[sandbox]\nreadonly = []"), contains(R"(the nearest is "read")"));
  CHECK_THAT(problems_in("[[tool]]\nname = 'a'\nFloor = true"), contains(R"(mean "floor"?)"));
}

TEST_CASE("every problem is reported at once, in the file's order") {
  CHECK(
      problems_in("profile = 'safe'\n[network]\ndefault = true\n[[network.rule]]\nhost = '*'") ==
      R"(p.toml:1: profile: "safe" is not one of "paranoid", "balanced", "yolo")"
      "\np.toml:3: network.default: expected a string in quotes, not true\n"
      R"(p.toml:4: this [[network.rule]] needs "action", as in action = "allow", "deny" or "ask")");
}

TEST_CASE("a rule that could be read more loosely than was meant is refused") {
  const auto [line, cause] = GENERATE(table<std::string, std::string>({
      {"ports = []", "all or none"},
      {"methods = []", "all or none"},
      {"paths = []", "all or none"},
      {"ports = 443", "expected a list"},
      {"ports = ['443']", "whole number"},
      {"ports = [0]", "from 1 to 65535"},
      {"ports = [65979]", "from 1 to 65535"},
      {"methods = ['*']", "leave \"methods\" out"},
      {"methods = ['any']", "leave \"methods\" out"},
      {"methods = ['GET, POST']", "not one HTTP method"},
      {"methods = ['PSOT']", "did you mean \"POST\""},
      {"methods = ['CONNECT']", "inside a tunnel"},
      {"paths = ['admin']", "must start with /"},
      {"paths = ['/admin/*']", "wildcard"},
      {"paths = ['/a?b']", "query"},
      {"paths = ['/a/../b']", "\"..\""},
      {"paths = ['/a//b']", "empty"},
      {"paths = ['/a ']", "stray space"},
      {"clean_only = 'true'", "true or false"},
      {"inspect = false\nmethods = ['GET']", "no method or path can be seen"},
      {"inspect = false\npaths = ['/a']", "no method or path can be seen"},
      {"action = 'allow'", "not valid TOML"},
  }));

  const std::string problems = problems_in_rule(line);
  CHECK_THAT(problems, contains("p.toml:4: "));
  CHECK_THAT(problems, contains(cause));
}

TEST_CASE("a host that would never match says how to write it") {
  const auto [host, cause] = GENERATE(table<std::string, std::string>({
      {"https://a.test", "leave out the scheme"},
      {"a.test:443", "\"ports\""},
      {".a.test", "*.example.com"},
      {"*a.test", "*.example.com"},
      {"a.*.test", "*.example.com"},
      {"*.10.0.0.1", "before an address"},
      {"a.test, b.test", "cannot have ','"},
      {"", "empty"},
  }));

  CHECK_THAT(problems_in("[[network.rule]]\naction = 'deny'\nhost = '" + host + "'"),
             contains(cause));
}

TEST_CASE("a wrong value in any other table is refused with its cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"[network]\ndefault = 'block'", "not one of"},
      {"[network]\nask_timeout = 120", "expected a string"},
      {"[network]\nask_timeout = '0s'", "longer than zero"},
      {"[network]\nallow_private = true", "expected a list"},
      {"[network]\nallow_private = ['localhost']", "not an IP address"},
      {"\n[network.rule]", "[[network.rule]]"},
      {"\n[[network]]", "headed [network]"},
      {"[network.hosts]\napi.test = '127.0.0.1'", "needs quotes"},
      {"[network.hosts]\n'127.0.0.1' = '127.0.0.1'", "name comes first"},
      {"[network.hosts]\na = 'b.test'", "not an IP address"},
      {"[network.hosts]\na = []", "no address"},
      {"[network.hosts]\na = '::1'\nA = '::2'", "twice"},
      {"\n[[tool]]", "needs \"name\""},
      {"[[tool]]\nname = 'a|b'", "only wildcard"},
      {"[[tool]]\nlegs = ['secret']\nname = 'a'", "not one of"},
      {"[sandbox]\nprivate = ['*.env']", "wildcard"},
      {"[sandbox]\nread = ['$HOME/a']", "not be expanded"},
      {"[sandbox]\nwrite = ['']", "not a path"},
      {"[sandbox]\nenv = ['A=b']", "without a value"},
      {"[sandbox]\nenv = ['A']\nsecrets = ['A']", "real value"},
      {"[sandbox]\nset.A = 1", "expected a string"},
      {"[sandbox]\nset.A = 'b'\nsecrets = ['A']", "also in"},
      {"[sandbox]\nimages = ['--privileged']", "not the name of an image"},
  }));

  const std::string problems = problems_in(text);
  CHECK_THAT(problems, contains("p.toml:2: "));
  CHECK_THAT(problems, contains(cause));
}

TEST_CASE("a policy over a limit is refused by that limit's name") {
  std::string deep_key;
  for (int part = 0; part < 200'000; ++part) {
    deep_key += "a.";
  }
  CHECK(problems_in("\n" + deep_key + "a = 1") == "p.toml:2: a key is nested too deeply");
  CHECK(problems_in("sandbox.set.A = '" + deep_key + "' # " + deep_key) == "accepted");

  CHECK_THAT(problems_in("# 12345", {.policy_size = 4}), contains("limit of 4 bytes"));
  CHECK_THAT(problems_in("tool = [{name = 'a'}, {name = 'b'}]", {.policy_rules = 1}),
             contains("limit of 1"));
  CHECK_THAT(problems_in("network.rule = [{host = '*', action = 'ask', ports = [1, 2, 3, 4, 5], "
                         "paths = ['/a', '/b', '/c', '/d', '/e']}]",
                         {.policy_rules = 1}),
             contains("combinations"));
}

TEST_CASE("the first tool rule that matches a name wins") {
  const auto policy = compiled(R"(tool = [{name = "send_draft", risk = "low"},
      {name = "send_*", risk = "high", legs = ["sink", "private"], floor = true},
      {name = "*_web_*_page", legs = ["untrusted"]},
      {name = "send_mail", risk = "low"}])");
  const auto line = [&](const char* name) {
    return tool_rule(*policy, name).rule.value_or(RuleRef{}).line;
  };

  CHECK(line("send_draft") == 1);
  CHECK(line("send_drafts") == 2);
  CHECK(line("send_mail") == 2);
  CHECK(line("get_web_home_page") == 3);
  CHECK(line("get_web_page") == 0);
  CHECK(line("resend_mail") == 0);

  const ToolRule rule = tool_rule(*policy, "send_mail");
  CHECK(rule.risk == Risk::high);
  CHECK((rule.floor && rule.legs.sink && rule.legs.private_data && !rule.legs.untrusted));
}

TEST_CASE("a rule that earlier ones leave nothing to decide gets a warning") {
  const auto policy = test::with_rules(
      "ask", {
                 "host = '*.a.test', action = 'allow', paths = ['/a'], ports = [443]",
                 "host = '*.b.a.test', action = 'deny', paths = ['/a/b'], ports = [443], methods = "
                 "['GET']",
                 "host = '*.b.a.test', action = 'deny', paths = ['/a/b']",
                 "host = '*.a.test', action = 'deny', paths = ['/a', '/b'], ports = [443]",
                 "host = 'a.test', action = 'deny', paths = ['/a'], ports = [443]",
             });

  CHECK(overview_of(*policy).warnings ==
        Strings{"p.toml:2: this rule is never reached, because the one at line 1 matches first"});
}

TEST_CASE("a source's digest covers its path, text and authorities") {
  const std::set<Digest> digests{
      digest_of(PolicySource{"a", "b", {}}), digest_of(PolicySource{"ab", "", {}}),
      digest_of(PolicySource{"a", "c", {}}), digest_of(PolicySource{"a", "b", {{"c", "d"}}}),
      digest_of(PolicySource{"a", "b", {{"c", "e"}}})};
  CHECK(digests.size() == 5);
}

}  // namespace
}  // namespace tipstaff::policy
