// The input is a way to cut, then a request or a response with its body.
#include "adapters/http/body_decoder.hpp"
#include "adapters/http/head_parser.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

struct DecodedBody {
  std::string content;
  std::vector<http::Field> trailers;
  /// The start of the next message.
  std::string following;
  bool refused = false;
  bool done = false;

  bool operator==(const DecodedBody&) const = default;
};

DecodedBody decoded_body(http::Framing framing, const std::vector<std::string_view>& pieces) {
  http::BodyDecoder decoder{framing};
  DecodedBody body;
  for (const std::string_view piece : pieces) {
    std::string_view unread = body.following += piece;
    for (bool more = true; more;) {
      const Result<std::string_view> bytes = decoder.decode(unread);
      if (!bytes) return {.content = body.content, .refused = true};
      body.content += *bytes;
      more = !bytes->empty();
    }
    body.following = std::string{unread};
  }
  body.done = decoder.done();
  body.trailers = decoder.trailers().all;
  return body;
}

template <class Parse>
void check_message(const Parse& parse, std::string_view text, std::string_view body,
                   std::uint8_t way) {
  auto head = parse(text);
  if (!head) return;

  const http::Framing framing = head->framing;
  require(decoded_body(framing, cut(body, way)) == decoded_body(framing, {body}),
          "a body is the same, and ends in the same place, wherever it is cut");

  std::string written;
  http::write_head(written, *head);
  require(http::head_size(written) == written.size(), "a head that is passed on is one head");

  auto passed_on = parse(written);
  require(passed_on && passed_on->framing.kind == framing.kind &&
              passed_on->framing.length == framing.length,
          "the next hop frames the body as the proxy did");
  std::string rewritten;
  http::write_head(rewritten, *passed_on);
  require(rewritten == written, "the next hop reads the head that the proxy wrote");
}

}  // namespace

void http_message(std::string_view input) {
  Choices choices{input};
  const std::uint8_t way = choices.byte();
  const std::string_view bytes = choices.rest();
  const std::optional<std::size_t> size = http::head_size(bytes);

  std::optional<std::size_t> found;
  std::size_t searched = 0;
  for (const std::string_view piece : cut(bytes, way)) {
    found = http::head_size(bytes.substr(0, searched + piece.size()), searched);
    if (found) break;
    searched += piece.size();
  }
  require(found == size, "a head ends in the same place wherever it is cut");
  if (!size) return;

  const auto parse_request = [](std::string_view text) { return http::parse_request_head(text); };
  const auto parse_response = [](std::string_view text) {
    return http::parse_response_head(text, "GET");
  };
  check_message(parse_request, bytes.substr(0, *size), bytes.substr(*size), way);
  check_message(parse_response, bytes.substr(0, *size), bytes.substr(*size), way);
}

}  // namespace tipstaff::fuzz
