#include "adapters/net/web.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <limits>
#include <optional>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "adapters/net/stream.hpp"
#include "kernel/render/json.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::io {
namespace {

namespace beast = boost::beast;
using RequestParser = beast::http::request_parser<beast::http::string_body>;

constexpr std::uint32_t largest_head = 32 * kibibyte;
constexpr Duration client_patience = std::chrono::seconds{60};

/// A body up to this size needs no room, so that large ones do not keep out the small.
constexpr std::size_t small_body = 64 * kibibyte;

constexpr auto no_room_for_body = beast::http::error::buffer_overflow;
constexpr auto no_room_for_request = beast::http::error::bad_alloc;

/// One request, and what it holds.
struct Reception {
  /// False when its agent has no room for that.
  bool take_body(std::size_t size) {
    return size <= small_body || !terms.shares || terms.shares->body.resize(size);
  }
  bool take_reply(std::size_t size) {
    return size <= small_body || !terms.shares || terms.shares->reply.resize(size);
  }

  RequestParser parser;
  WebRequest request;
  WebTerms terms;
  /// In the waiting room.
  std::shared_ptr<void> seat;
};

/// Reads the next piece. Fails with `end_of_stream` when the client has gone.
Task<beast::error_code> read_some(Stream& stream, RequestParser& parser) {
  while (true) {
    const std::string_view bytes = stream.buffered();
    beast::error_code error = beast::http::error::need_more;
    if (!bytes.empty()) {
      error = {};
      stream.consume(parser.put(boost::asio::buffer(bytes.data(), bytes.size()), error));
    }
    if (error != beast::http::error::need_more) co_return error;

    const bool more = co_await stream.fill();
    if (!more) co_return beast::http::error::end_of_stream;
  }
}

WebRequest request_of(const RequestParser::value_type& message) {
  const std::string_view target = message.target();
  const std::string_view path = target.substr(0, target.find('?'));
  WebRequest request{.method = message.method_string(),
                     .path = std::string{path},
                     .query = std::string{target.substr(path.size())}};
  for (const auto& field : message) {
    request.fields.emplace_back(text::lower_case(field.name_string()), field.value());
  }
  return request;
}

Task<beast::error_code> read_request(Stream& stream, const WebService& service,
                                     Reception& reception) {
  RequestParser& parser = reception.parser;
  WebRequest& request = reception.request;
  parser.header_limit(largest_head);
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  while (!parser.is_header_done()) {
    const beast::error_code error = co_await read_some(stream, parser);
    if (error) co_return error;
  }
  request = request_of(parser.get());

  // The parser has passed the length already, and holds only chunks to a limit from here on.
  reception.terms = service.terms(request);
  const std::size_t largest = reception.terms.largest_body;
  if (parser.content_length().value_or(0) > largest) co_return beast::http::error::body_limit;
  parser.body_limit(largest);
  if (!reception.take_body(parser.content_length().value_or(0))) co_return no_room_for_body;
  if (auto& shares = reception.terms.shares) {
    if (!shares->request.resize(1)) co_return no_room_for_request;
    reception.seat.reset();
  }

  if (!parser.is_done() && text::lower_case(request.only("expect")) == "100-continue") {
    co_await stream.send("HTTP/1.1 100 Continue\r\n\r\n");
  }
  while (!parser.is_done()) {
    const beast::error_code error = co_await read_some(stream, parser);
    if (error) co_return error;
    if (parser.chunked() && !reception.take_body(parser.get().body().size())) {
      co_return no_room_for_body;
    }
  }
  request.body = std::move(parser.get().body());
  co_return beast::error_code{};
}

WebResponse too_many(std::string_view what, std::string_view limit) {
  return problem(
      HttpStatus::too_many_requests,
      fmt::format("too many {} are under way{}: send it again when one has ended", what, limit));
}

WebResponse unreadable(const beast::error_code& error, const WebTerms& terms) {
  if (error == no_room_for_body) return too_many("large requests", " (limits.agent_backlog)");
  if (error == no_room_for_request) return too_many("requests", " (limits.connections)");
  if (error == beast::http::error::header_limit) {
    return problem(HttpStatus::too_large,
                   fmt::format("the head is over the limit of {} bytes", largest_head));
  }
  if (error == beast::http::error::body_limit) {
    return terms.if_larger.value_or(
        problem(HttpStatus::too_large,
                fmt::format("the body is over the limit of {} bytes", terms.largest_body)));
  }
  return problem(HttpStatus::bad_request, "the request cannot be read: " + error.message());
}

std::string head_of(const WebResponse& response, const WebService& service, bool keep_alive) {
  const auto code = static_cast<unsigned>(response.status);
  const std::string_view reason = beast::http::obsolete_reason(beast::http::int_to_status(code));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}",
                                 code, reason, response.type, response.body.size(), service.fields);
  for (const auto& [name, value] : response.fields) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  if (!keep_alive) head += "Connection: close\r\n";
  return head + "\r\n";
}

/// Empty when it was cancelled.
Task<std::optional<WebResponse>> answer_to(const WebRequest& request, Stream& stream,
                                           const WebService& service) {
  Task<WebResponse> answer = service.answer(request);
  if (!service.cancels) co_return co_await answer;

  Task<> departure = stream.departure();
  co_await first_of(answer, departure);
  if (!answer.done()) co_return std::nullopt;
  co_return answer.result();
}

}  // namespace

HttpStatus status_for(RefusalCode code) {
  switch (code) {
    case RefusalCode::unknown:
      return HttpStatus::not_found;
    case RefusalCode::invalid:
      return HttpStatus::bad_request;
    case RefusalCode::conflict:
      return HttpStatus::conflict;
    case RefusalCode::forbidden:
      return HttpStatus::forbidden;
    case RefusalCode::over_limit:
      return HttpStatus::too_many_requests;
    case RefusalCode::unavailable:
      break;
  }
  return HttpStatus::unavailable;
}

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

/// False when the connection is of no further use.
Task<bool> WebServer::serve_request(Stream& stream) {
  Loop& loop = stream.socket().loop();
  Reception reception;
  reception.seat = waiting_.seat(stream.socket().fd());
  const auto error =
      co_await within(loop, client_patience, read_request(stream, service_, reception));
  if (!error || *error == beast::http::error::end_of_stream) co_return false;

  std::optional<WebResponse> response;
  actors::Share turn = strangers_requests_.share_of({});
  if (*error) {
    response = unreadable(*error, reception.terms);
  } else if (!reception.terms.shares && !turn.resize(1)) {
    response = too_many("requests", "");
  } else {
    reception.seat.reset();
    response = co_await answer_to(reception.request, stream, service_);
  }
  if (!response) co_return false;
  if (response->take_over) {
    co_await response->take_over(stream);
    co_return false;
  }

  turn.set(0);
  reception.seat.reset();
  if (!reception.terms.shares) reception.seat = waiting_.seat(stream.socket().fd());
  if (!reception.take_reply(response->body.size())) {
    response = problem(HttpStatus::unavailable,
                       "the reply is lost, because too much of the agent's earlier ones is unread "
                       "(limits.agent_backlog)");
  }

  const bool keep_alive = !*error && reception.parser.keep_alive();
  stream.queued() = head_of(*response, service_, keep_alive);
  if (reception.request.method == "HEAD") response->body.clear();
  const auto sent = co_await within(loop, client_patience, stream.send(response->body));
  if (!sent.value_or(false)) co_return false;
  if (keep_alive) co_return true;

  if (reception.terms.shares) reception.seat = waiting_.seat(stream.socket().fd());
  co_await stream.linger();
  co_return false;
}

Task<> WebServer::serve_connection(Socket socket) {
  Stream stream{std::move(socket)};
  for (bool open = true; open;) {
    open = co_await serve_request(stream);
    // A client that sends requests back to back must not keep the loop to itself.
    co_await yield(stream.socket().loop());
  }
}

WebServer::WebServer(Socket listener, WebService service)
    : listener_{std::move(listener)},
      service_{std::move(service)},
      waiting_{service_.most_connections},
      strangers_requests_{service_.most_connections} {
  accepting_.spawn(accept_all());
}

Task<> WebServer::accept_all() {
  while (true) {
    auto socket = co_await accept(listener_);
    if (!socket) {
      spdlog::error("{} has stopped listening: {}", service_.name, socket.error());
      co_return;
    }

    connections_.spawn(serve_connection(std::move(*socket)));
    co_await yield(listener_.loop());
  }
}

}  // namespace tipstaff::io
