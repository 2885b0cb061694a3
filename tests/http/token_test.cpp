// The gate on the host's loopback, for an agent's own process.
#include <fmt/format.h>

#include "kernel/base/base64.hpp"
#include "kernel/base/sha256.hpp"
#include "tests/http/rig.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

constexpr std::string_view bearer = "Proxy-Authorization: Bearer opensesame\r\n";

void issue_token(Rig& rig, registry::Role role = registry::Role::agent) {
  rig.tell(registry::AddAgent{rig.agent, true});
  rig.tell(registry::Issue{{sha256("opensesame"), role, rig.agent, "harness"}});
}

}  // namespace

TEST_CASE("A token passes as Bearer or as Basic's password, and goes no further") {
  Rig rig;
  issue_token(rig);
  const auto field = GENERATE(std::string{bearer},
                              "Proxy-Authorization: basic " + base64("any:opensesame") + "\r\n");

  const Wire client = rig.visitor();
  client.send(rig.request("GET", "/", field));
  CHECK_FALSE(has(rig.origin.accept().head(), "Authorization"));
  CHECK(rig.recorded<gate::Judge>().session.text.empty());
}

TEST_CASE("Without an agent's token the answer is 407, and the client may try again") {
  Rig rig;
  issue_token(rig);
  const Wire client = rig.visitor();

  for (const char* field : {"", "Proxy-Authorization: Bearer guess\r\n",
                            "Proxy-Authorization: Basic !\r\n", "Proxy-Authorization:\r\n"}) {
    client.send(rig.request("HEAD", "/", field));
    const std::string head = client.head();
    CHECK(head.starts_with("HTTP/1.1 407 "));
    CHECK(has(head, "Proxy-Authenticate: Basic"));
  }
  CHECK_FALSE(rig.origin.has_caller());

  client.send(rig.request("GET", "/", bearer));
  CHECK(has(rig.origin.accept().head(), "GET /"));
}

TEST_CASE("A launcher's token is not an agent's") {
  Rig rig;
  issue_token(rig, registry::Role::exec);

  const Wire client = rig.visitor();
  client.send(rig.request("GET", "/", bearer));
  CHECK(client.head().starts_with("HTTP/1.1 407 "));
}

TEST_CASE("A revoked token ends what is under way, and is no good in a tunnel that it opened") {
  Rig rig;
  issue_token(rig);
  const Wire streaming = rig.visitor();
  streaming.send(rig.request("GET", "/", bearer));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "GET"));

  const Wire tunnelled = rig.visitor();
  tunnelled.send(fmt::format("CONNECT origin.test:80 HTTP/1.1\r\n{}\r\n", bearer));
  CHECK(tunnelled.head().starts_with("HTTP/1.1 200 "));

  rig.tell(registry::Revoke{rig.agent, "harness"});
  CHECK(origin.until_closed().empty());

  // Nothing on port 80 is for a test to dial, whatever the proxy does.
  rig.apply("action = 'deny'");
  tunnelled.send("GET / HTTP/1.1\r\nHost: origin.test\r\n\r\n");
  CHECK(tunnelled.head().starts_with("HTTP/1.1 407 "));
}

TEST_CASE("Taint in any of an agent's sessions stops the agent's own clean-only traffic") {
  Rig rig{"action = 'allow'\nclean_only = true"};
  issue_token(rig);
  const Wire client = rig.visitor();
  client.send(rig.request("POST", "/", std::string{bearer} + "Content-Length: 7\r\n"));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "POST"));

  rig.tell(gate::Raise{rig.session, "read a file"});
  client.send("private");
  CHECK(origin.until_closed().empty());
  CHECK(has(client.head(), "only while clean"));
}

TEST_CASE("SOCKS5 takes the token as its password, and does not do without") {
  using namespace std::string_view_literals;
  Rig rig;
  issue_token(rig);

  const Wire bare = rig.visitor();
  bare.send("\5\1\0"sv);
  CHECK(bare.until_closed() == "\5\xff");

  const Wire wrong = rig.visitor();
  wrong.send("\5\1\2\1\1u\5guess");
  CHECK(wrong.until_closed() == "\5\2\1\1");

  const Wire right = rig.visitor();
  right.send("\5\2\0\2\1\1u\12opensesame"sv);
  CHECK(right.until("\1\0"sv) == "\5\2\1\0"sv);
}

TEST_CASE("The gate cannot be used to reach itself") {
  Rig rig;
  const Wire client = rig.client();
  client.send(fmt::format("GET http://origin.test:{}/ HTTP/1.1\r\n\r\n", rig.proxy->port()));
  CHECK(has(client.head(), "own listeners"));
}

}  // namespace tipstaff::test
