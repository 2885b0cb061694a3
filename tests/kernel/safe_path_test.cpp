#include "kernel/text/safe_path.hpp"

#include <set>

#include "tests/support/catch.hpp"

namespace tipstaff::text {

TEST_CASE("a safe name is one plain file name, and no two texts share one") {
  CHECK(safe_name("my-agent_1.0") == "my-agent_1.0");

  const std::string long_name(300, 'a');
  const std::set<std::string> texts{
      "",    ".",   "..", "../x",    "a/b",           "a:b",       "a_b",
      "-rf", "a\n", "é",  long_name, long_name + "b", {"a\0b", 3}, safe_name("a/b")};
  std::set<std::string> names;
  for (const std::string& text : texts) {
    const std::string name = safe_name(text);
    CAPTURE(text, name);
    CHECK(safe_path(name) == name);
    CHECK(name.find('/') == std::string::npos);
    CHECK(name.find_first_not_of(".-") == 0);
    names.insert(name);
  }
  CHECK(names.size() == texts.size());
}

TEST_CASE("a safe path is normal, and cannot name anything above its root") {
  CHECK(safe_path("./a//b/./c/") == "a/b/c");
  CHECK(safe_path("") == ".");
  CHECK(safe_path("..a/b..") == "..a/b..");

  for (const std::string& bad :
       std::set<std::string>{"/a", "..", "a/../b", "a/..", {"a\0b", 3}, std::string(256, 'a')}) {
    CAPTURE(bad);
    CHECK_FALSE(safe_path(bad).has_value());
  }
}

TEST_CASE("a safe path is below a folder only by whole names") {
  CHECK(is_at_or_below("/a/b", "/a"));
  CHECK(is_at_or_below("/a", "/"));
  CHECK(is_at_or_below("a", "."));
  CHECK_FALSE(is_at_or_below("/ab", "/a"));
  CHECK_FALSE(is_at_or_below("/a", "/a/b"));
}

}  // namespace tipstaff::text
