#include "kernel/policy/starter.hpp"

#include <string>
#include <vector>

#include "tests/kernel/policies.hpp"

namespace tipstaff::policy {
namespace {

std::shared_ptr<const Policy> starter_for(const std::vector<PackageSource>& sources,
                                          const std::vector<ChosenProvider>& providers = {}) {
  return test::compiled(starter_policy(sources, providers));
}

Outcome outcome_of(const Policy& policy, const char* method, const char* url) {
  return assess(policy, net::parse_url(method, url).value(), Taint{}).outcome;
}

TEST_CASE("a starter allows downloads from a package source, but no upload") {
  const auto policy = starter_for({{"npm", "https://mirror.test/npm/", "NPM_CONFIG_REGISTRY"},
                                   {"pip", "https://mirror.test/simple", ""}});

  CHECK(outcome_of(*policy, "GET", "https://mirror.test/files/a.whl") == Outcome::allow);
  CHECK(outcome_of(*policy, "POST", "https://mirror.test/npm/-/npm/v1/security/x") ==
        Outcome::allow);
  CHECK(outcome_of(*policy, "PUT", "https://mirror.test/npm/a") == Outcome::ask);
  CHECK(outcome_of(*policy, "GET", "https://other.test/") == Outcome::ask);
  CHECK(policy->sandbox.variables.at("NPM_CONFIG_REGISTRY") == "https://mirror.test/npm/");
  CHECK(policy->sandbox.variables.size() == 1);
}

TEST_CASE("no credential in a source's URL reaches a starter") {
  for (const char* url :
       {"https://me:hidden@mirror.test/a", "https://hidden@mirror.test/@scope/",
        "https://hidden:1/hidden#@mirror.test/a", "https://hidden:1/@hidden@mirror.test",
        "https://mirror.test/a?token=hidden",
        "https://mirror.test/hidden0123456789abcdef/simple"}) {
    const auto policy = starter_for({{"npm", url, "NPM_CONFIG_REGISTRY"}});

    CHECK_THAT(policy->source.text, !test::contains("hidden"));
    CHECK(outcome_of(*policy, "GET", "https://mirror.test/a") == Outcome::allow);
  }
  CHECK_THAT(starter_for({{"pip", "https://me:hidden", ""}})->source.text,
             !test::contains("hidden") && test::contains("A URL for pip could not be read"));
}

TEST_CASE("a source at a non-public address gets an exception for its own port") {
  const auto policy =
      starter_for({{"npm", "http://localhost:4873", ""}, {"pip", "http://10.1.1.1", ""}});

  CHECK(outcome_of(*policy, "GET", "http://10.1.1.1/a") == Outcome::allow);
  CHECK(outcome_of(*policy, "GET", "http://10.1.1.1:81/a") == Outcome::deny);
  CHECK(vet(*policy, std::vector<std::string>{"::1"}, 4873, {}));
}

TEST_CASE("a starter allows the chosen provider, wherever this machine says that it is") {
  const Provider provider = find_provider("claude").value();
  CHECK(outcome_of(*starter_for({}, {{provider, {}}}), "POST", "https://api.anthropic.com/v1") ==
        Outcome::allow);

  const auto moved = starter_for({}, {{provider, "https://gateway.test"}});
  CHECK(outcome_of(*moved, "POST", "https://gateway.test/v1") == Outcome::allow);
  CHECK(outcome_of(*moved, "POST", "https://api.anthropic.com/v1") == Outcome::ask);
  CHECK(moved->sandbox.variables.at("ANTHROPIC_BASE_URL") == "https://gateway.test");

  CHECK_THAT(find_provider("").error(), test::contains("claude, anthropic"));
}

}  // namespace
}  // namespace tipstaff::policy
