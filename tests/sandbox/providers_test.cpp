#include "adapters/sandbox/providers.hpp"

#include "kernel/action/action.hpp"
#include "kernel/policy/offer.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::sandbox {

TEST_CASE("A provider that confines nothing is chosen only by its name") {
  CHECK(choose_provider("", "").value()->name == "bwrap");
  CHECK(choose_provider("", "dev").value()->name == "docker");
  CHECK_FALSE(choose_provider("subprocess", "").value()->warning.empty());
  CHECK_FALSE(choose_provider("subprocess", "dev"));
  CHECK_FALSE(choose_provider("Docker", "dev"));
}

TEST_CASE("An image gets the host's PATH only if the policy passes it") {
  const Provider& docker = *choose_provider("", "dev").value();
  const Environment host{{"PATH", "/host"}, {"TERM", "xterm"}};

  CHECK_FALSE(environment_for(docker, host, {}).contains("PATH"));
  CHECK(environment_for(docker, host, {}).contains("TERM"));
  CHECK(environment_for(docker, host, {"PATH"}).at("PATH") == "/host");
}

TEST_CASE("A policy offers an image by its whole name") {
  const policy::SandboxRules rules{.images = {"dev", "registry.test:5000/tools", "base:1"}};
  const auto offers = [&](const char* image) {
    return !policy::not_offered(rules, Command{.image = image});
  };

  for (const char* image : {"dev", "dev:latest", "registry.test:5000/tools:latest", "base:1"}) {
    CHECK(offers(image));
  }
  for (const char* image : {"dev:2", "other/dev", "dev@sha256:00", "base", "base:10", "tools"}) {
    CHECK_FALSE(offers(image));
  }
  CHECK(policy::not_offered({.providers = {"docker"}}, Command{}) == "the provider bwrap");
}

TEST_CASE("An approval for one image or provider is not one for another") {
  const auto digest = [](const char* provider, const char* image) {
    return digest_of(Command{.arguments = {"make"}, .sandbox = provider, .image = image});
  };

  CHECK(digest("", "a") != digest("", "b"));
  CHECK(digest("", "a") != digest("", ""));
  CHECK(digest("subprocess", "") != digest("", ""));
}

}  // namespace tipstaff::sandbox
