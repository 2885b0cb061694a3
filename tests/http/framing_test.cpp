#include <string>

#include "adapters/http/body_decoder.hpp"
#include "adapters/http/head_parser.hpp"
#include "tests/support/catch.hpp"

namespace tipstaff::http {
namespace {

/// The body and then "|" and what follows it, when the input arrives `stride` bytes at a time.
Result<std::string> dechunk(std::string_view wire, std::size_t stride, Fields* trailers = nullptr) {
  BodyDecoder decoder{{Framing::Kind::chunked}};
  std::string body;
  std::string arrived;

  while (!decoder.done()) {
    std::string_view input = arrived;
    const Result<std::string_view> bytes = decoder.decode(input);
    if (!bytes) return failure(bytes.error());

    const bool starved = bytes->empty() && !decoder.done();
    body += *bytes;
    arrived = std::string{input};
    if (!starved) continue;
    if (wire.empty()) return body + "...";

    arrived += wire.substr(0, stride);
    wire.remove_prefix(std::min(stride, wire.size()));
  }

  if (trailers != nullptr) *trailers = decoder.trailers();
  return body + "|" + arrived + std::string{wire};
}

}  // namespace

TEST_CASE("A chunked body reads the same however it is cut up") {
  const std::string_view wire =
      "5;name=\"v\"\r\nhello\r\n00A \r\n, world\r\n!\r\n0\r\nSum: 1\r\nHost: x\r\n\r\nGET";
  for (std::size_t stride = 1; stride <= wire.size(); ++stride) {
    Fields trailers;
    CHECK(dechunk(wire, stride, &trailers).value() == "hello, world\r\n!|GET");
    CHECK(trailers.all == std::vector<Field>{{"Sum", "1"}});
    CHECK(dechunk("0\r\n\r\n", stride).value() == "|");
  }
}

TEST_CASE("Chunks that two servers could read differently are refused") {
  const auto wire =
      GENERATE(as<std::string>{}, "5\nhello\r\n", "5\r\nhello\n0\r\n", "0x5\r\n", "+5\r\n",
               "-1\r\n", " 5\r\n", "\r\n", "5 5\r\n", "5;a\rb\r\n", "2\r\nhello\r\n",
               "10000000000000005\r\n", "0\r\n\n", "0\r\nA: b\n\n", "0\r\nGET / HTTP/1.1\r\n\r\n",
               "1;" + std::string(5000, 'x'), "0\r\nA: " + std::string(40'000, 'x'));
  CAPTURE(wire.substr(0, 40));
  CHECK_FALSE(dechunk(wire, 1000).has_value());
}

TEST_CASE("The end of a head is found wherever the search was left off") {
  const std::string_view text = "GET / HTTP/1.1\r\nA: b\r\n\r\nbody";
  for (std::size_t searched = 0; searched < 24; ++searched) {
    CHECK_FALSE(head_size(text.substr(0, searched)).has_value());
    CHECK(head_size(text, searched) == 24);
  }
}

TEST_CASE("A request whose framing or host is ambiguous is refused") {
  const auto fields = GENERATE(
      as<std::string>{}, "Content-Length: 1\r\nTransfer-Encoding: chunked",
      "Transfer-Encoding: chunked\r\nContent-Length: 1",
      "Transfer-Encoding: identity\r\nContent-Length: 1", "Content-Length: 1\r\nContent-Length: 2",
      "Content-Length: 1, 2", "Content-Length: +1", "Content-Length: -1", "Content-Length: 0x1",
      "Content-Length:", "Content-Length: 99999999999999999999", "Content-Length : 1",
      "Transfer-Encoding: gzip, chunked", "Transfer-Encoding: chunked, gzip",
      "Transfer-Encoding: xchunked", "Transfer-Encoding: x\r\nTransfer-Encoding: chunked",
      "Transfer-Encoding:\r\n chunked", "A: b\nContent-Length: 1", "A: b\rContent-Length: 1",
      std::string{"A: b\0c", 6}, "Host: b");
  CAPTURE(fields);
  CHECK_FALSE(parse_request_head("POST / HTTP/1.1\r\nHost: a\r\n" + fields + "\r\n\r\n"));
}

TEST_CASE("HTTP/1.0 cannot be chunked") {
  CHECK_FALSE(parse_request_head("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n"));
}

TEST_CASE("A head is written with its own spelling and order, less what is about one hop") {
  auto head = parse_request_head(
                  "PURGE /x HTTP/1.1\r\nx-b: 1\r\nHOST: a\r\nConnection: X-Hop, host, "
                  "content-length\r\nx-hop: 1\r\nProxy-Authorization: Bearer t\r\nX-B: 2\r\n"
                  "Content-Length: 3\r\n\r\n")
                  .value();
  head.remove_hop_by_hop();

  std::string text;
  write_head(text, head);
  CHECK(text == "PURGE /x HTTP/1.1\r\nx-b: 1\r\nHOST: a\r\nX-B: 2\r\nContent-Length: 3\r\n\r\n");
}

TEST_CASE("A line break cannot be written into a field") {
  std::string text;
  CHECK_THROWS(write_fields(text, {{{"A", "b\r\nC: d"}}}));
}

TEST_CASE("A response may be spelled as loosely as clients allow, but not framed so") {
  CHECK(parse_response_head("HTTP/1.1 200\nContent-Length: 2\n\n", "GET").value().framing.length ==
        2);
  CHECK_FALSE(parse_response_head(
      "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n", "GET"));
}

TEST_CASE("Some responses have no body, whatever their fields say") {
  const auto has_body = [](const std::string& status, std::string_view method) {
    const std::string text = "HTTP/1.1 " + status + " X\r\nContent-Length: 9\r\n\r\n";
    return parse_response_head(text, method).value().framing.has_body();
  };
  CHECK(has_body("200", "GET"));
  CHECK_FALSE(has_body("200", "HEAD"));
  CHECK_FALSE(has_body("103", "GET"));
  CHECK_FALSE(has_body("204", "GET"));
  CHECK_FALSE(has_body("304", "GET"));
}

}  // namespace tipstaff::http
