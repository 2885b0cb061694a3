#include <fmt/core.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "tests/kernel/policies.hpp"

namespace tipstaff::policy {
namespace {

using test::brief;
using test::judged;
using test::with_rules;
using Addresses = std::vector<std::string>;

Taint read_a_secret() {
  return {.cause = "read .env"};
}

std::string connecting(const Policy& policy, std::uint16_t port,
                       const std::optional<Taint>& taint = {}) {
  return brief(assess(policy, Connection{Host{"a.test"}, port}, taint));
}

TEST_CASE("the first matching rule wins, however specific a later one is") {
  const auto policy = with_rules(
      "allow", {"host = 'a.b.test', action = 'ask'", "host = '*', ports = [80], action = 'deny'",
                "host = '*.b.test', action = 'allow'", "host = 'c.b.test', action = 'deny'"});

  CHECK(judged(*policy, "GET", "http://a.b.test/") == "askRule:1");
  CHECK(judged(*policy, "GET", "http://c.b.test/") == "denyRule:2");
  CHECK(judged(*policy, "GET", "https://c.b.test/") == "allowRule:3");
  CHECK(judged(*policy, "GET", "https://other.test/") == "defaultAllow");
}

TEST_CASE("a wildcard covers any depth below a name, and nothing else") {
  const auto policy = with_rules("deny", {"host = '*.BÜCHER.test.', action = 'allow'"});

  CHECK(judged(*policy, "GET", "https://a.b.xn--bcher-kva.test/") == "allowRule:1");
  CHECK(judged(*policy, "GET", "https://bücher.test/") == "defaultDeny");
  CHECK(judged(*policy, "GET", "https://a.xbücher.test/") == "defaultDeny");
  CHECK(judged(*policy, "GET", "https://a.bücher.test.other.test/") == "defaultDeny");
}

TEST_CASE("a method in another letter case is denied like the real one, but not allowed like it") {
  const auto policy = with_rules("ask", {"host = '*', methods = ['delete'], action = 'deny'",
                                         "host = '*', methods = ['GET'], action = 'allow'"});

  CHECK(judged(*policy, "DELETE", "https://a.test/") == "denyRule:1");
  CHECK(judged(*policy, "Delete", "https://a.test/") == "denyRule:1");
  CHECK(judged(*policy, "GET", "https://a.test/") == "allowRule:2");
  CHECK(judged(*policy, "get", "https://a.test/") == "defaultAsk");
}

TEST_CASE("an allowed path covers whole segments below it") {
  const auto policy =
      with_rules("deny", {"host = '*', paths = ['/docs/', '/café', '/@a%2fb'], action = 'allow'"});

  for (const std::string path :
       {"/docs", "/docs/", "/docs?a=../..", "/docs/a%2fb;c//d", "/%64ocs/a", "/docs/a...b/..c",
        "/caf%C3%A9/x", "/café", "/@a%2Fb"}) {
    CAPTURE(path);
    CHECK(judged(*policy, "GET", "https://a.test" + path) == "allowRule:1");
  }
}

TEST_CASE("no spelling leads out of an allowed path") {
  const auto policy = with_rules("deny", {"host = '*', paths = ['/docs'], action = 'allow'"});

  for (const std::string path : {"/docsx",
                                 "/Docs",
                                 "/x/docs",
                                 "//docs",
                                 "/docs%2fa",
                                 "/docs;a",
                                 "/%2564ocs",
                                 "/docs/..",
                                 "/docs/../a",
                                 "/docs/%2e%2E/a",
                                 "/docs/.%2e/a",
                                 "/docs/%252e%252e/a",
                                 "/docs/..%2fa",
                                 "/docs/..\\a",
                                 "/docs/..%5ca",
                                 "/docs/..;/a",
                                 "/docs/a/../../b",
                                 "/docs/..%20/a",
                                 "/docs/.%09./a",
                                 "/docs/..%00/a",
                                 "/docs/%c0%ae%c0%ae/a",
                                 "/docs/%u002e%u002e/a",
                                 "/docs/%%32%65%%32%65/a",
                                 "/docs/a%2f..%2f..%2fb",
                                 "/docs/%ef%bc%8e%ef%bc%8e/a"}) {
    CAPTURE(path);
    CHECK(judged(*policy, "GET", "https://a.test" + path) == "defaultDeny");
  }
}

TEST_CASE("no spelling slips past a denied path") {
  const auto policy = with_rules("allow", {"host = '*', paths = ['/api/admin'], action = 'deny'"});

  for (const std::string path :
       {"/api/admin",          "/api/admin/x",     "/API/Admin",       "//api//admin",
        "/./api/./admin",      "/api/%61dmin",     "/api/%2561dmin",   "/api%2fadmin",
        "/api\\admin",         "/api%5Cadmin",     "/api/admin;x",     "/api;x/admin",
        "/;x/api/admin",       "/api;x%2fy/admin", "/x/../api/admin",  "/api/x/..;/admin",
        "/x%2fy/../api/admin", "/api/admin/../x",  "/api/admin.",      "/api/admin%20",
        "/api/admin%00x",      "/api/admin%3fx",   "//host/api/admin", "/%09/host/api/admin"}) {
    CAPTURE(path);
    CHECK(judged(*policy, "GET", "https://a.test" + path) == "denyRule:1");
  }

  for (const std::string path : {"/api", "/api/administer", "/x/api/admin", "/api/x/admin",
                                 "/api/x%2fadmin", "/api/x;y/admin", "/x/../y", "/?/api/admin"}) {
    CAPTURE(path);
    CHECK(judged(*policy, "GET", "https://a.test" + path) == "defaultAllow");
  }
}

TEST_CASE("a clean_only rule asks while the session is tainted") {
  const auto policy = with_rules("allow", {"host = 'a.test', action = 'allow', clean_only = true",
                                           "host = 'b.test', action = 'ask', clean_only = true",
                                           "host = 'c.test', action = 'deny', clean_only = true"});
  CHECK(judged(*policy, "GET", "https://a.test/") == "allowRule:1");
  CHECK(judged(*policy, "GET", "https://a.test/", read_a_secret()) == "cleanOnly:1");
  CHECK(judged(*policy, "GET", "https://c.test/", read_a_secret()) == "denyRule:3");
  CHECK(judged(*policy, "GET", "https://d.test/", read_a_secret()) == "defaultAllow");

  const Verdict both = assess(*policy, Connection{Host{"b.test"}, 22}, read_a_secret());
  CHECK(both.outcome == Outcome::ask);
  CHECK((both.asked == std::vector{Reason::clean_only, Reason::ask_rule}));
  CHECK((both.taint == read_a_secret()));
}

TEST_CASE("a connection gets the strictest verdict of any request that it could carry") {
  const auto policy = with_rules(
      "deny", {"host = 'a.test', ports = [1, 2], methods = ['GET'], action = 'allow'",
               "host = 'a.test', ports = [3], paths = ['/admin'], action = 'deny'",
               "host = 'a.test', ports = [4], paths = ['/a'], action = 'allow', clean_only = true",
               "host = 'a.test', ports = [2, 3, 4, 5], action = 'allow'",
               "host = 'a.test', methods = ['POST'], ports = [5], action = 'deny'"});

  CHECK(connecting(*policy, 1) == "defaultDeny");
  CHECK(connecting(*policy, 2) == "allowRule:4");
  CHECK(connecting(*policy, 3) == "denyRule:2");
  CHECK(connecting(*policy, 4) == "allowRule:4");
  CHECK(connecting(*policy, 4, read_a_secret()) == "cleanOnly:3");
  CHECK(connecting(*policy, 5) == "allowRule:4");
  CHECK(assess(*policy, Connection{Host{"a.test"}, 3}, {}).detail == uninspected_connection);
}

TEST_CASE("traffic goes uninspected only when the first rule for its host and port says so") {
  const auto policy =
      with_rules("allow", {"host = '*', ports = [1], paths = ['/a'], action = 'deny'",
                           "host = 'a.test', inspect = false, action = 'allow'"});

  CHECK(inspects(*policy, Host{"a.test"}, 1));
  CHECK_FALSE(inspects(*policy, Host{"a.test"}, 2));
  CHECK(inspects(*policy, Host{"b.test"}, 2));
}

TEST_CASE("no rule opens a non-public address, and nobody is asked about one") {
  const auto policy = test::compiled(R"([network]
      allow_private = ["10.0.0.1:443"]
      hosts = {"in.test" = "10.0.0.1"}
      rule = [{host = "169.254.0.1", action = "allow"}])");

  CHECK(judged(*policy, "GET", "http://169.254.0.1/") == "nonPublicAddress");
  CHECK(judged(*policy, "GET", "http://[::ffff:169.254.0.1]/") == "nonPublicAddress");
  CHECK(judged(*policy, "GET", "http://in.test/") == "nonPublicAddress");
  CHECK(judged(*policy, "GET", "https://in.test/") == "defaultAsk");
}

TEST_CASE("only the addresses that may be dialled are given back, in order") {
  const auto policy = test::compiled("network.allow_private = ['::1']");
  const Addresses answers{"10.0.0.1", "::1", "fe80::1%2", "junk", "11.0.0.1"};

  CHECK(vet(*policy, answers, 443, {}).value() == Addresses{"::1", "11.0.0.1"});
  CHECK(vet(*policy, Addresses{"10.0.0.1"}, 443, {}).error().detail == "10.0.0.1");
  CHECK_FALSE(vet(*policy, {}, 443, {}));
}

TEST_CASE("no exception opens the daemon's own listeners") {
  const auto policy = test::compiled("network.allow_private = ['0.0.0.0/0', '::/0']");
  const std::array<std::uint16_t, 1> own{4000};

  for (const char* text : {"127.0.0.1", "127.0.0.2", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1"}) {
    CAPTURE(text);
    const auto vetted = vet(*policy, Addresses{text}, 4000, own);
    REQUIRE_FALSE(vetted);
    CHECK(vetted.error().reason == Reason::own_listener);
    CHECK(vet(*policy, Addresses{text}, 4001, own));
  }
  CHECK(vet(*policy, Addresses{"10.0.0.1"}, 4000, own));
}

/// A rule with one value, or none, in each field.
struct SimpleRule {
  std::string host;
  std::string port;
  std::string method;
  std::string path;

  [[nodiscard]] std::string toml() const {
    return fmt::format("action = 'allow', host = '{}'{}{}{}", host,
                       port.empty() ? "" : ", ports = [" + port + "]",
                       method.empty() ? "" : ", methods = ['" + method + "']",
                       path.empty() ? "" : ", paths = ['" + path + "']");
  }

  [[nodiscard]] bool matches(const SimpleRule& request) const {
    return (host.starts_with('*') ? request.host.ends_with(host.substr(1))
                                  : host == request.host) &&
           (port.empty() || port == request.port) && (method.empty() || method == request.method) &&
           (request.path + "/").starts_with(path + "/");
  }
};

TEST_CASE("the index finds the rule that reading from the top would") {
  std::mt19937 random{8785};
  const auto pick = [&random](std::initializer_list<const char*> all) {
    return std::string{std::data(all)[random() % all.size()]};
  };

  for (int round = 0; round < 100; ++round) {
    std::vector<SimpleRule> rules;
    std::vector<std::string> lines;
    for (int count = 0; count < 12; ++count) {
      rules.push_back({pick({"*", "*.t", "*.a.t", "a.t", "b.a.t"}), pick({"", "1", "2"}),
                       pick({"", "GET", "PUT"}), pick({"", "/a", "/b", "/a/b", "/a/b/c"})});
      lines.push_back(rules.back().toml());
    }
    const auto policy = with_rules("deny", lines);

    for (int count = 0; count < 40; ++count) {
      const SimpleRule request{pick({"t", "a.t", "b.a.t", "c.b.a.t"}), pick({"1", "2", "3"}),
                               pick({"GET", "PUT", "POST"}),
                               pick({"/", "/a", "/ab", "/b/a", "/a/b", "/a/b/c/d"})};
      const auto first = std::ranges::find_if(
          rules, [&](const SimpleRule& rule) { return rule.matches(request); });

      const std::string url =
          fmt::format("http://{}:{}{}", request.host, request.port, request.path);
      REQUIRE(judged(*policy, request.method, url) ==
              (first == rules.end() ? "defaultDeny"
                                    : fmt::format("allowRule:{}", first - rules.begin() + 1)));
    }
  }
}

}  // namespace
}  // namespace tipstaff::policy
