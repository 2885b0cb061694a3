#include "kernel/net/address.hpp"

#include <string>

#include "tests/support/catch.hpp"

namespace tipstaff::net {
namespace {

Address address(const std::string& text) {
  const auto parsed = parse_address(text);
  if (!parsed) FAIL(text << " is not an address");
  return parsed.value_or(Address{});
}

TEST_CASE("both ends of every special-purpose block are non-public") {
  for (const char* text : {"0.0.0.0",
                           "0.255.255.255",
                           "10.0.0.0",
                           "10.255.255.255",
                           "100.64.0.0",
                           "100.127.255.255",
                           "127.0.0.0",
                           "127.255.255.255",
                           "168.63.129.16",
                           "169.254.0.0",
                           "169.254.255.255",
                           "172.16.0.0",
                           "172.31.255.255",
                           "192.0.0.0",
                           "192.0.0.255",
                           "192.0.2.0",
                           "192.0.2.255",
                           "192.88.99.0",
                           "192.88.99.255",
                           "192.168.0.0",
                           "192.168.255.255",
                           "198.18.0.0",
                           "198.19.255.255",
                           "198.51.100.0",
                           "198.51.100.255",
                           "203.0.113.0",
                           "203.0.113.255",
                           "224.0.0.0",
                           "239.255.255.255",
                           "240.0.0.0",
                           "255.255.255.255",
                           "::",
                           "::1",
                           "64:ff9b:1::",
                           "64:ff9b:1:ffff::808:808",
                           "100::",
                           "100:0:0:1::1",
                           "1fff:ffff::",
                           "2001::",
                           "2001:2::1",
                           "2001:10::1",
                           "2001:1ff:ffff::",
                           "2001:db8::",
                           "2001:db8:ffff::",
                           "3fff::",
                           "3fff:fff::",
                           "4000::",
                           "5f00::1",
                           "fc00::",
                           "fdff::1",
                           "fe80::",
                           "febf::1",
                           "fec0::1",
                           "ff02::1",
                           "ff0e::1"}) {
    CAPTURE(text);
    CHECK(special_purpose(address(text)));
  }
}

TEST_CASE("the neighbours of special-purpose blocks are public") {
  for (const char* text :
       {"1.0.0.0",         "9.255.255.255", "11.0.0.0",        "100.63.255.255",  "100.128.0.0",
        "126.255.255.255", "128.0.0.0",     "169.253.255.255", "169.255.0.0",     "172.15.255.255",
        "172.32.0.0",      "192.0.1.0",     "192.0.3.0",       "192.167.255.255", "192.169.0.0",
        "198.17.255.255",  "198.20.0.0",    "203.0.114.0",     "223.255.255.255", "2001:200::",
        "2001:db7::",      "2001:db9::",    "2600::1"}) {
    CAPTURE(text);
    CHECK_FALSE(special_purpose(address(text)));
  }
}

TEST_CASE("an IPv4 address inside an IPv6 one is judged as itself") {
  CHECK(special_purpose(address("::ffff:127.0.0.1")) == "loopback");
  CHECK(special_purpose(address("::ffff:a9fe:1")) == "link-local");
  CHECK(special_purpose(address("64:ff9b::10.0.0.1")) == "private");
  CHECK(special_purpose(address("2002:c0a8:101::1")) == "private");

  CHECK_FALSE(special_purpose(address("::ffff:11.0.0.1")));
  CHECK_FALSE(special_purpose(address("64:ff9b::11.0.0.1")));
  CHECK_FALSE(special_purpose(address("2002:b00:1::1")));
}

TEST_CASE("obsolete ways to embed IPv4 are non-public whatever they carry") {
  CHECK(special_purpose(address("::11.0.0.1")) == "IPv4-compatible");
  CHECK(special_purpose(address("::ffff:0:11.0.0.1")) == "reserved");
  CHECK(special_purpose(address("2001:0:b00:1::80ff:fffe")) == "Teredo");
}

TEST_CASE("every spelling of this machine is local") {
  for (const char* text : {"127.0.0.1", "127.9.9.9", "0.0.0.0", "::", "::1", "::ffff:127.0.0.1"}) {
    CAPTURE(text);
    CHECK(is_local(address(text)));
  }
  CHECK_FALSE(is_local(address("10.0.0.1")));
  CHECK_FALSE(is_local(address("::2")));
}

TEST_CASE("a range covers its addresses, on its port if it names one") {
  const auto opens = [](const char* range, const char* text, std::uint16_t port) {
    return covers(parse_range(range).value(), address(text), port);
  };

  CHECK(opens("10.0.0.0/9", "10.127.255.255", 1));
  CHECK_FALSE(opens("10.0.0.0/9", "10.128.0.0", 1));
  CHECK(opens("127.0.0.1:8443", "::ffff:127.0.0.1", 8443));
  CHECK_FALSE(opens("127.0.0.1:8443", "127.0.0.1", 8444));
  CHECK_FALSE(opens("127.0.0.1", "127.0.0.2", 1));
  CHECK(opens("10.0.0.0/8:443", "10.1.1.1", 443));
  CHECK(opens("::1", "::1", 1));
  CHECK(opens("[::1]:22", "::1", 22));

  for (const char* range : {"fd00::/8:443", "[fd00::]/8:443", "[fd00::/8]:443"}) {
    CHECK(opens(range, "fd12::1", 443));
    CHECK_FALSE(opens(range, "fd12::1", 80));
  }

  CHECK_FALSE(opens("::/0", "127.0.0.1", 1));
  CHECK_FALSE(opens("0.0.0.0/0", "::1", 1));
  CHECK_FALSE(opens("10.0.0.0/8", "64:ff9b::10.0.0.1", 1));
}

TEST_CASE("a range that is malformed or could be read in two ways is refused") {
  for (const char* text :
       {"", "localhost", "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "::/129", "10/8", "010.0.0.1",
        "127.0.0.1:0", "127.0.0.1:", "127.0.0.1:65536", "fe80::1%lo"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_range(text));
  }
  CHECK_THAT(parse_range("10.1.2.3/8").error(), test::contains(R"("10.1.2.3" or "10.0.0.0/8")"));
}

}  // namespace
}  // namespace tipstaff::net
