#include "adapters/http/head_parser.hpp"

#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>

namespace tipstaff::http {
namespace {

namespace beast = boost::beast;

constexpr std::size_t usual_field_count = 16;

/// Gives Beast's parser a whole head, and keeps the parts in a value.
template <bool is_request, class Parsed>
class HeadCollector final : public beast::http::basic_parser<is_request> {
 public:
  Result<Parsed> parse(std::string_view text) {
    this->header_limit(std::numeric_limits<std::uint32_t>::max());
    this->skip(true);
    head_.fields.all.reserve(usual_field_count);

    Error error;
    const std::size_t used = this->put(boost::asio::buffer(text.data(), text.size()), error);
    if (error && error != beast::http::error::need_more) return failure(error.message());
    if (error || used != text.size()) return failure("bad line ending");
    return std::move(head_);
  }

 private:
  using Error = beast::error_code;
  using Text = beast::string_view;

  void on_request_impl(beast::http::verb /*verb*/, [[maybe_unused]] Text method,
                       [[maybe_unused]] Text target, int version, Error& /*error*/) override {
    head_.version = static_cast<unsigned>(version);
    if constexpr (is_request) {
      head_.method = method;
      head_.target = target;
    }
  }

  void on_response_impl([[maybe_unused]] int status, [[maybe_unused]] Text reason, int version,
                        Error& /*error*/) override {
    head_.version = static_cast<unsigned>(version);
    if constexpr (!is_request) {
      head_.status = static_cast<unsigned>(status);
      head_.reason = reason;
    }
  }

  void on_field_impl(beast::http::field /*field*/, Text name, Text value,
                     Error& /*error*/) override {
    head_.fields.all.push_back({std::string{name}, std::string{value}});
  }

  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/,
                         Error& /*error*/) override {}
  std::size_t on_body_impl(Text /*body*/, Error& /*error*/) override { return 0; }
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*more*/, Error& /*error*/) override {}
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text /*body*/, Error& /*error*/) override {
    return 0;
  }
  void on_finish_impl(Error& /*error*/) override {}

  Parsed head_;
};

Result<ResponseHead> collect_response(std::string_view text) {
  return HeadCollector<false, ResponseHead>{}.parse(text);
}

/// Beast has already refused lengths that are not numbers, or that differ.
Result<Framing> stated_framing(const Head& head, Framing::Kind otherwise) {
  const std::string* length = head.fields.find("Content-Length");
  const std::string* coding = head.fields.find("Transfer-Encoding");

  if (coding != nullptr) {
    if (length != nullptr) return failure("it has both Content-Length and Transfer-Encoding");
    if (head.version == 10) return failure("HTTP/1.0 has no Transfer-Encoding");
    if (head.fields.count("Transfer-Encoding") > 1 || !same_name(*coding, "chunked")) {
      return failure("the only Transfer-Encoding that passes is \"chunked\"");
    }
    return Framing{Framing::Kind::chunked};
  }
  if (length == nullptr) return Framing{otherwise};

  Framing framing{Framing::Kind::length};
  const auto read =
      std::from_chars(length->data(), length->data() + length->size(), framing.length);
  if (read.ec != std::errc{}) return failure("bad Content-Length");
  return framing;
}

bool has_folded_line(std::string_view text) {
  return text.find("\n ") != std::string_view::npos || text.find("\n\t") != std::string_view::npos;
}

/// With CRLF for each bare LF, and with the space that should follow the status.
std::string mended(std::string_view text) {
  std::string whole;
  for (const char character : text) {
    if (character == '\n' && !whole.ends_with('\r')) whole += '\r';
    whole += character;
  }

  constexpr std::size_t after_status = std::string_view{"HTTP/1.1 200"}.size();
  if (whole.find('\r') == after_status) whole.insert(after_status, " ");
  return whole;
}

}  // namespace

std::optional<std::size_t> head_size(std::string_view bytes, std::size_t searched) {
  const std::size_t from = searched < 2 ? 0 : searched - 2;
  for (std::size_t end = bytes.find('\n', from); end != std::string_view::npos;
       end = bytes.find('\n', end + 1)) {
    const std::string_view next = bytes.substr(end + 1);
    if (next.starts_with("\r\n")) return end + 3;
    if (next.starts_with('\n')) return end + 2;
  }
  return std::nullopt;
}

Result<RequestHead> parse_request_head(std::string_view text) {
  Result<RequestHead> head = HeadCollector<true, RequestHead>{}.parse(text);
  if (!head) return head;

  if (has_folded_line(text)) return failure("a header is folded over several lines");
  if (head->fields.count("Host") > 1) return failure("it has more than one Host header");

  const Result<Framing> framing = stated_framing(*head, Framing::Kind::none);
  if (!framing) return failure(framing.error());
  head->framing = *framing;
  return head;
}

Result<ResponseHead> parse_response_head(std::string_view text, std::string_view method) {
  Result<ResponseHead> head = collect_response(text);
  if (!head) head = collect_response(mended(text));
  if (!head) return head;

  const unsigned status = head->status;
  if (status < 100) return failure("bad status");
  if (method == "HEAD" || status < 200 || status == 204 || status == 304) return head;

  const Result<Framing> framing = stated_framing(*head, Framing::Kind::until_close);
  if (!framing) return failure(framing.error());
  head->framing = *framing;
  return head;
}

Result<Fields> parse_trailers(std::string_view text) {
  Result<ResponseHead> head = collect_response("HTTP/1.1 200 \r\n" + std::string{text});
  if (!head) return failure(head.error());

  head->remove_hop_by_hop();
  for (const std::string_view name : {"Content-Length", "Host", "Transfer-Encoding"}) {
    head->fields.erase(name);
  }
  return std::move(head->fields);
}

}  // namespace tipstaff::http
