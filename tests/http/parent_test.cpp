#include "adapters/http/parent.hpp"

#include "kernel/base/base64.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::http {

TEST_CASE("A parent's credentials are decoded from its URL") {
  const ParentProxy parent = parse_parent("http://me%40corp:p@ss%2f%zz@Proxy.test:8080/").value();
  CHECK(net::to_string(parent.endpoint) == "proxy.test:8080");
  CHECK(parent.authorization == "Basic " + base64("me@corp:p@ss/%zz"));
  CHECK(parse_parent("proxy.test:3128").value().authorization.empty());
}

TEST_CASE("A bad URL for a parent is refused without quoting it") {
  for (const char* url : {"socks5://me:hunter2@proxy.test", "http://me:hunter2", "hunter2:x"}) {
    const Result<ParentProxy> parent = parse_parent(url);
    REQUIRE_FALSE(parent);
    CHECK(parent.error().find("hunter2") == std::string::npos);
  }
}

TEST_CASE("Loopback and exempt hosts do not go through a parent") {
  ParentProxy parent = parse_parent("proxy.test").value();
  for (const char* pattern : {".corp.test", "*.lab.test", "10.0.0.0/8", "one.test:8080"}) {
    REQUIRE(parent.exempt(pattern));
  }

  for (const char* host : {"localhost", "a.localhost", "127.0.0.2", "::1", "corp.test",
                           "a.corp.test", "a.lab.test", "10.1.2.3", "one.test"}) {
    CHECK_FALSE(parent.serves({host}));
  }
  for (const char* host : {"notcorp.test", "corp.test.example", "192.0.2.1"}) {
    CHECK(parent.serves({host}));
  }
}

}  // namespace tipstaff::http
