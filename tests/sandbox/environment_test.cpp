#include "adapters/sandbox/environment.hpp"

#include "tests/support/catch.hpp"

namespace tipstaff::sandbox {

TEST_CASE("Only harmless variables and those that the policy names are passed on") {
  const Environment inside = clean_environment(
      {{"TERM", "xterm"}, {"EDITOR", "vi"}, {"API_KEY", "k"}, {"LC_TOKEN", "t"}}, {"EDITOR"});

  CHECK(inside.at("TERM") == "xterm");
  CHECK(inside.at("EDITOR") == "vi");
  CHECK_FALSE(inside.contains("API_KEY"));
  CHECK_FALSE(inside.contains("LC_TOKEN"));
}

TEST_CASE("No policy passes on the caller's token or the host's proxy") {
  const Environment inside =
      clean_environment({{"TIPSTAFF_TOKEN", "t"}, {"https_proxy", "http://u:p@proxy.test"}},
                        {"TIPSTAFF_TOKEN", "https_proxy"});

  CHECK_FALSE(inside.contains("TIPSTAFF_TOKEN"));
  CHECK(inside.at("https_proxy") == "http://127.0.0.1:3128");
}

}  // namespace tipstaff::sandbox
