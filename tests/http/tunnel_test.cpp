// Connections that are judged once, and so must be judged again when things change.
#include <fmt/format.h>

#include "tests/http/rig.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::test {
namespace {

constexpr std::string_view websocket = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

Wire tunnel_of(const Rig& rig) {
  Wire client = rig.client();
  client.send(fmt::format("CONNECT origin.test:{} HTTP/1.1\r\n\r\n", rig.origin.port));
  CHECK(client.head().starts_with("HTTP/1.1 200 "));
  return client;
}

}  // namespace

TEST_CASE("An opaque tunnel carries nothing once it is no longer allowed") {
  Rig rig{"action = 'allow'\ninspect = false\nclean_only = true"};
  const Wire client = tunnel_of(rig);
  const Wire origin = rig.origin.accept();
  client.send("clean\n");
  CHECK(origin.until("\n") == "clean\n");

  rig.tell(gate::Raise{rig.session, "read a file"});
  client.send("private\n");
  rig.await([](const Record& record) { return record.stream.machine == Machine::hold; });

  rig.tell(gate::CloseSession{rig.session});
  CHECK(origin.until_closed().empty());
}

TEST_CASE("An upgraded connection ends when its policy is replaced by one that denies it") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/", websocket));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), websocket));

  origin.send(fmt::format("HTTP/1.1 101 Switching\r\n{}\r\nfirst\n", websocket));
  CHECK(has(client.until("first\n"), websocket));

  rig.apply("action = 'deny'");
  CHECK(origin.until_closed().empty());
  CHECK(client.until_closed().empty());
}

TEST_CASE("An upgrade to HTTP/2 is not offered, and one that was not offered is not followed") {
  Rig rig;
  const Wire client = rig.client();
  client.send(rig.request("GET", "/", "Connection: Upgrade\r\nUpgrade: h2c\r\n"));
  const Wire origin = rig.origin.accept();
  CHECK_FALSE(has(origin.head(), "Upgrade"));

  origin.send("HTTP/1.1 101 Switching\r\nUpgrade: h2c\r\n\r\n");
  CHECK(client.head().starts_with("HTTP/1.1 502 "));
}

TEST_CASE("What follows an upgrade that the origin declined is judged as a request") {
  Rig rig{"action = 'allow'\npaths = ['/open']"};
  const Wire client = rig.client();
  client.send(rig.request("GET", "/open", websocket) + rig.request("GET", "/shut"));
  const Wire origin = rig.origin.accept();
  CHECK(has(origin.head(), "/open"));

  origin.send("HTTP/1.1 204 No\r\n\r\n");
  CHECK(client.head().starts_with("HTTP/1.1 204 "));
  CHECK(client.head().starts_with("HTTP/1.1 403 "));
}

TEST_CASE("A client that speaks HTTP late is inspected all the same") {
  Rig rig;
  const Wire client = tunnel_of(rig);
  const Wire waiting = rig.origin.accept();

  client.send("GET / HTTP/1.1\r\nHost: other.test\r\n\r\n");
  CHECK(has(client.head(), "the Host header names other.test"));
  CHECK(waiting.until_closed().empty());
}

TEST_CASE("A client that speaks another protocol late keeps the connection made for it") {
  Rig rig;
  const Wire client = tunnel_of(rig);
  const Wire origin = rig.origin.accept();

  client.send("PING");
  CHECK(origin.until("PING") == "PING");
}

TEST_CASE("A pause after the first byte does not take a request past inspection") {
  Rig rig;
  const Wire client = tunnel_of(rig);
  client.send("G");
  const Wire origin = rig.origin.accept();
  CHECK(origin.until("G") == "G");

  client.send("ET / HTTP/1.1\r\nHost: other.test\r\n\r\n");
  CHECK(origin.until_closed().empty());
}

TEST_CASE("A rule with paths lets no raw bytes through") {
  Rig rig{"action = 'allow'\npaths = ['/open']"};
  const Wire client = tunnel_of(rig);
  client.send("get\t/shut\r\n\r\n");

  CHECK(client.until_closed().empty());
  CHECK_FALSE(rig.origin.has_caller());
}

TEST_CASE("A web port takes no raw bytes unless its rule says not to inspect") {
  Rig rig{"action = 'deny'"};
  const Wire client = rig.client();
  client.send("CONNECT origin.test:443 HTTP/1.1\r\n\r\nSSH-2.0-test\r\n");

  CHECK(client.head().starts_with("HTTP/1.1 200 "));
  CHECK(has(client.head(), "inspect = false"));
}

}  // namespace tipstaff::test
