#include "kernel/net/request.hpp"

#include <string>

#include "tests/support/catch.hpp"

namespace tipstaff::net {
namespace {

using namespace std::string_literals;

std::string canonical(const std::string& text) {
  return parse_host(text).value_or(Host{"refused"}).text;
}

std::string url_or_error(const RequestClaims& claims) {
  const auto request = parse_request(claims);
  return request ? url_of(*request) : request.error();
}

RequestClaims tunnelled(std::string_view target) {
  return {.method = "GET",
          .target = target,
          .host_header = "a.test",
          .tunnel = Endpoint{Host{"a.test"}, 443},
          .secure = true,
          .server_name = "a.test"};
}

TEST_CASE("every spelling of a host has one canonical form") {
  CHECK(canonical("API.Example.COM.") == "api.example.com");
  CHECK(canonical("BÜCHER.test") == "xn--bcher-kva.test");
  CHECK(canonical("bu\u0308cher。test") == "xn--bcher-kva.test");
  CHECK(canonical("XN--BCHER-KVA.test") == "xn--bcher-kva.test");
  CHECK(canonical("faß.test") == "xn--fa-hia.test");
  CHECK(canonical("_acme.my_host.test") == "_acme.my_host.test");
  CHECK(canonical("my_host.bücher.test") == "my_host.xn--bcher-kva.test");
  CHECK(canonical("1e100.0x7f.test") == "1e100.0x7f.test");
  CHECK(canonical("[0:0:0:0:0:0:0:1]") == "::1");
  CHECK(canonical("2001:DB8::0001") == "2001:db8::1");
  CHECK(canonical("[::ffff:7f00:1]") == "127.0.0.1");
}

TEST_CASE("a host that resolvers would read in their own ways is refused") {
  for (const char* text :
       {"0x7f.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.1", "127.0.0.1.", "1.2.3.4.5",
        "256.0.0.1", "a.0x", "１２７.０.０.１", "[127.0.0.1]", "[fe80::1%lo]", "[::1"}) {
    CAPTURE(text);
    CHECK(canonical(text) == "refused");
  }
}

TEST_CASE("a host with anything but labels in it is refused") {
  for (const std::string& text :
       {""s, "."s, "a..test"s, "a.test.."s, "a.test\0.b.test"s, "ü.test\0.b.test"s, "127.0.0.1\0x"s,
        "a b"s, "a/b"s, "a／b.test"s, "a@b"s, "a%2eb"s, "*.test"s, "a.test\n"s, "\xff.test"s,
        std::string(64, 'a'), std::string(100'000, 'a')}) {
    CAPTURE(text.substr(0, 80));
    CHECK(canonical(text) == "refused");
  }
}

TEST_CASE("an endpoint needs a port unless there is a default") {
  CHECK(to_string(parse_endpoint("A.test:8443", 80).value()) == "a.test:8443");
  CHECK(to_string(parse_endpoint("[::1]", 80).value()) == "[::1]:80");
  CHECK(to_string(parse_endpoint("[::1]:22", {}).value()) == "[::1]:22");

  for (const char* text :
       {"a.test", "a.test:0", "a.test:65616", "a.test:+1", "::1:22", "[::1]x:1"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_endpoint(text, {}));
  }
}

TEST_CASE("a path and query stay as the client sent them") {
  for (const std::string target :
       {"/a|b/{c}/[d]^`\"?q=[1]|{2}&x=%zz", "/café?é", "//a/../b", "/a?"}) {
    CHECK(url_or_error(tunnelled(target)) == "https://a.test" + target);
  }

  const Request request = parse_request(tunnelled("/a?b?c")).value();
  CHECK(request.path == "/a");
  CHECK(request.query == "b?c");
}

TEST_CASE("a whole URL names where a request without a tunnel goes") {
  CHECK(url_or_error({.method = "GET", .target = "HTTP://A.test:80?q"}) == "http://a.test/?q");
  CHECK(url_or_error({.method = "GET", .target = "https://[::1]:8/"}) == "https://[::1]:8/");
  CHECK(url_or_error({.method = "GET", .target = "/", .host_header = "a:81"}) == "http://a:81/");
  CHECK(parse_request({.method = "OPTIONS", .target = "http://a.test"}).value().path == "*");
  CHECK(url_of(parse_url("GET", "https://a.test#part").value()) == "https://a.test/");
}

TEST_CASE("the tunnel, server name, URL and Host header must agree") {
  RequestClaims claims = tunnelled("/");
  claims.host_header = "A.TEST.:443";
  CHECK(url_or_error(claims) == "https://a.test/");

  for (const char* header : {"b.test", "a.test:444", "", "a.test@b.test"}) {
    claims.host_header = header;
    CHECK_THAT(url_or_error(claims), test::contains("Host header"));
  }

  claims = tunnelled("/");
  claims.server_name = "b.test";
  CHECK_THAT(url_or_error(claims), test::contains("server name"));

  CHECK_THAT(url_or_error(tunnelled("https://b.test/")), test::contains("URL names b.test"));
  CHECK_THAT(url_or_error(tunnelled("http://a.test:443/")), test::contains("scheme"));
  CHECK_FALSE(
      parse_request({.method = "GET", .target = "http://a.test/", .host_header = "b.test"}));
}

TEST_CASE("a request that origins would split in different ways is refused") {
  for (const std::string& target :
       {"/a b"s, "/a\r\nb"s, "/a\0b"s, "/a#/../b"s, "*"s, ""s, "a/b"s, "https://b.test@a.test/"s,
        "https://a.test\\b/"s, "ftp://a.test/"s}) {
    CAPTURE(target);
    CHECK_FALSE(parse_request(tunnelled(target)));
  }
  for (const char* method : {"", "G T", "GET\n", "CONNECT"}) {
    CHECK_FALSE(parse_url(method, "https://a.test/"));
  }
  CHECK_FALSE(parse_request({.method = "GET", .target = "/"}));
}

}  // namespace
}  // namespace tipstaff::net
