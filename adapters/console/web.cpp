#include "adapters/console/web.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "adapters/net/stream.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::console {
namespace {

namespace beast = boost::beast;
using RequestParser = beast::http::request_parser<beast::http::string_body>;

constexpr std::uint32_t largest_head = 32 * kibibyte;
constexpr std::size_t largest_body = mebibyte;
constexpr Duration client_patience = std::chrono::seconds{60};

// Trusted Types with no policy make the browser itself refuse to parse a string as markup.
constexpr std::string_view protective_fields =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "X-Frame-Options: DENY\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

/// Fails with `end_of_stream` when the client has gone.
io::Task<beast::error_code> read_request(io::Stream& stream, RequestParser& parser) {
  while (!parser.is_done()) {
    const std::string_view bytes = stream.buffered();
    beast::error_code error = beast::http::error::need_more;
    if (!bytes.empty()) {
      error = {};
      stream.consume(parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error));
    }
    if (!error) continue;
    if (error != beast::http::error::need_more) co_return error;

    const bool more = co_await stream.fill();
    if (!more) co_return beast::http::error::end_of_stream;
  }
  co_return beast::error_code{};
}

WebRequest request_of(RequestParser::value_type message) {
  const std::string_view target = message.target();
  WebRequest request{.method = message.method_string(),
                     .path = std::string{target.substr(0, target.find('?'))},
                     .body = std::move(message.body())};
  for (const auto& field : message) {
    request.fields.emplace_back(text::lower_case(field.name_string()), field.value());
  }
  return request;
}

WebResponse unreadable(const beast::error_code& error) {
  const bool large =
      error == beast::http::error::header_limit || error == beast::http::error::body_limit;
  return problem(large ? HttpStatus::too_large : HttpStatus::bad_request,
                 "the request cannot be read: " + error.message());
}

std::string head_of(const WebResponse& response, bool keep_alive) {
  const auto code = static_cast<unsigned>(response.status);
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(code));
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}", code, reason,
                  response.type, response.body.size(), protective_fields);
  if (!response.cookie.empty()) head += fmt::format("Set-Cookie: {}\r\n", response.cookie);
  if (!keep_alive) head += "Connection: close\r\n";
  return head + "\r\n";
}

/// False when the connection is of no further use.
io::Task<bool> serve_request(io::Stream& stream, const WebHandler& handle) {
  io::Loop& loop = stream.socket().loop();
  RequestParser parser;
  parser.header_limit(largest_head);
  parser.body_limit(largest_body);

  const auto error = co_await io::within(loop, client_patience, read_request(stream, parser));
  if (!error || *error == beast::http::error::end_of_stream) co_return false;

  const bool keep_alive = !*error && parser.keep_alive();
  WebRequest request;
  WebResponse response;
  if (*error) {
    response = unreadable(*error);
  } else {
    request = request_of(parser.release());
    response = co_await handle(request);
  }

  stream.queued() = head_of(response, keep_alive);
  if (request.method == "HEAD") response.body.clear();
  const auto sent = co_await io::within(loop, client_patience, stream.send(response.body));
  if (!sent.value_or(false)) co_return false;

  if (!keep_alive) co_await stream.linger();
  co_return keep_alive;
}

}  // namespace

bool WebRequest::has(std::string_view name) const {
  return std::ranges::any_of(fields, [&](const auto& field) { return field.first == name; });
}

std::string_view WebRequest::only(std::string_view name) const {
  const auto named = [&](const auto& field) { return field.first == name; };
  if (std::ranges::count_if(fields, named) != 1) return {};
  return std::ranges::find_if(fields, named)->second;
}

std::vector<std::string_view> WebRequest::cookies(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [field, line] : fields) {
    if (field != "cookie") continue;

    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view pair = rest.substr(0, rest.find(';'));
      rest.remove_prefix(std::min(rest.find_first_not_of("; ", pair.size()), rest.size()));

      const std::size_t equals = pair.find('=');
      if (equals != std::string_view::npos && pair.substr(0, equals) == name) {
        values.push_back(pair.substr(equals + 1));
      }
    }
  }
  return values;
}

WebResponse problem(HttpStatus status, std::string_view message) {
  return {.status = status, .body = fmt::format("{{\"error\":{}}}", render::json_string(message))};
}

io::Task<> serve_connection(io::Socket socket, WebHandler handle) {
  io::Stream stream{std::move(socket)};
  for (bool open = true; open;) {
    open = co_await serve_request(stream, handle);
    // A client that sends requests back to back must not keep the loop to itself.
    co_await io::yield(stream.socket().loop());
  }
}

}  // namespace tipstaff::console
