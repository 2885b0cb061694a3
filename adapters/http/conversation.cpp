#include "adapters/http/conversation.hpp"

#include <utility>

#include <fmt/format.h>

#include "adapters/http/head_parser.hpp"
#include "kernel/net/request.hpp"

namespace tipstaff::http {
namespace {

/// The type of the record that every TLS connection begins with.
constexpr char tls_handshake = 0x16;

}  // namespace

Conversation::Conversation(Caller& caller, io::Socket socket)
    : caller_{&caller},
      client_{std::move(socket), stream_capacity(caller.services().options.limits)} {}

io::Task<> Conversation::serve_proxy() {
  const Afterwards afterwards = co_await serve_requests();
  co_await end(afterwards);
}

io::Task<> Conversation::turn_away(std::string cause) {
  const Afterwards afterwards = co_await refuse("a connection", std::move(cause), 503);
  co_await end(afterwards);
}

io::Task<> Conversation::end(Afterwards afterwards) {
  origin_.reset();
  if (afterwards == Afterwards::close) co_await client_.linger();
}

io::Task<Afterwards> Conversation::serve_requests() {
  Afterwards afterwards = Afterwards::next_request;
  while (afterwards == Afterwards::next_request) {
    afterwards = co_await serve_request();
  }
  co_return afterwards;
}

io::Task<Afterwards> Conversation::serve_request() {
  const std::size_t limit = caller_->services().options.limits.http_head;
  const Received<std::string_view> text = co_await receive_head(client_, limit);
  if (!text) {
    const Breakdown& breakdown = text.error();
    if (breakdown.kind == Breakdown::Kind::closed) co_return Afterwards::close;

    const unsigned status = breakdown.kind == Breakdown::Kind::too_long ? 431 : 400;
    co_return co_await refuse(client_.buffered(), breakdown.cause, status);
  }

  Result<RequestHead> head = parse_request_head(*text);
  if (!head) co_return co_await refuse(*text, "the request is not valid: " + head.error());
  if (head->method == "CONNECT" && !tunnel_) co_return co_await open_tunnel(*head);

  net::RequestClaims claims{.method = head->method,
                            .target = head->target,
                            .tunnel = tunnel_,
                            .secure = client_.tls() != nullptr,
                            .server_name = server_name_};
  if (const std::string* host = head->fields.find("Host")) claims.host_header = *host;

  Result<Request> request = net::parse_request(claims);
  if (!request) co_return co_await refuse(*text, request.error());

  Exchange exchange{*caller_, client_, origin_, std::move(*head), std::move(*request)};
  co_return co_await exchange.run();
}

/// Nothing is judged or dialled yet. Clients hide the body of an answer to CONNECT, so a denial
/// waits for the request inside, where it will be read.
io::Task<Afterwards> Conversation::open_tunnel(const RequestHead& head) {
  const std::string line = "CONNECT " + head.target;
  Result<net::Endpoint> target = net::parse_endpoint(head.target, std::nullopt);
  if (!target) co_return co_await refuse(line, target.error());
  if (head.framing.has_body()) co_return co_await refuse(line, "CONNECT cannot have a body");

  tunnel_ = std::move(*target);
  origin_.reset();
  const bool sent = co_await client_.send("HTTP/1.1 200 Connection established\r\n\r\n");
  if (!sent) co_return Afterwards::drop;
  co_return co_await inspect_tunnel();
}

io::Task<Afterwards> Conversation::inspect_tunnel() {
  const net::Endpoint& target = tunnel_.value();
  if (client_.buffered().empty()) co_await client_.fill();
  if (!client_.buffered().starts_with(tls_handshake)) co_return Afterwards::next_request;

  Inspection& inspection = caller_->services().inspection;
  const Result<void> secured = co_await client_.secure(inspection.toward_client(target.host));
  if (!secured) {
    const std::string line = "CONNECT " + net::to_string(target);
    co_await malformed(*caller_, line,
                       fmt::format("TLS with the client failed ({}). A client that pins "
                                   "certificates or needs HTTP/2 needs a rule with inspect = false",
                                   secured.error()));
    co_return Afterwards::drop;
  }

  server_name_ = server_name(client_.tls());
  co_return Afterwards::next_request;
}

io::Task<Afterwards> Conversation::refuse(std::string_view sent, std::string problem,
                                          unsigned status) {
  Rejection rejection = co_await malformed(*caller_, sent, std::move(problem));
  if (rejection.status == 400) rejection.status = status;

  write_rejection(client_.queued(), rejection, nullptr, false);
  co_await client_.send();
  co_return Afterwards::close;
}

}  // namespace tipstaff::http
