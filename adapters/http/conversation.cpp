#include "adapters/http/conversation.hpp"

#include <utility>

#include <fmt/format.h>

#include "adapters/http/head_parser.hpp"
#include "adapters/http/socks.hpp"
#include "kernel/net/request.hpp"

namespace tipstaff::http {

std::string too_many_sockets(const Limits& limits) {
  return fmt::format("the agent is at its limit of {} connections (limits.agent_connections)",
                     limits.agent_connections);
}

Conversation::Conversation(std::shared_ptr<Caller> caller, io::Socket socket)
    : services_{&caller->services()},
      caller_{std::move(caller)},
      client_{std::move(socket), stream_capacity(services_->options.limits)} {}

Conversation::Conversation(Services& services, Doorkeeper& doorkeeper, io::Socket socket,
                           std::shared_ptr<void> seat)
    : services_{&services},
      doorkeeper_{&doorkeeper},
      client_{std::move(socket), stream_capacity(services.options.limits)},
      seat_{std::move(seat)} {}

io::Task<> Conversation::serve_proxy() {
  co_await client_.fill();

  Afterwards afterwards = Afterwards::next_request;
  if (client_.buffered().starts_with(socks::version)) afterwards = co_await serve_socks();
  co_await finish(afterwards);
}

io::Task<> Conversation::turn_away() {
  Rejection rejection = co_await record_excess();
  const Afterwards afterwards = co_await reject(std::move(rejection));
  co_await finish(afterwards);
}

io::Task<> Conversation::finish(Afterwards afterwards) {
  while (afterwards == Afterwards::next_request) {
    afterwards = co_await serve_request();
  }

  origin_.reset();
  if (afterwards == Afterwards::close) co_await client_.linger();
}

io::Task<Afterwards> Conversation::serve_request() {
  const Received<std::string_view> text =
      co_await receive_head(client_, services_->options.limits.http_head);
  if (!text) {
    const Breakdown& breakdown = text.error();
    if (breakdown.kind == Breakdown::Kind::closed) co_return Afterwards::close;
    if (breakdown.kind == Breakdown::Kind::too_long) {
      co_return co_await refuse(client_.buffered(), breakdown.cause, 431);
    }

    std::string problem = breakdown.cause;
    if (tunnel_) problem += ". Another protocol here needs a rule with inspect = false";
    co_return co_await refuse(client_.buffered(), std::move(problem));
  }

  Result<RequestHead> head = parse_request_head(*text);
  if (!head) co_return co_await refuse(*text, "the request is not valid: " + head.error());

  if (doorkeeper_ != nullptr && !tunnel_) {
    const std::string* authorization = head->fields.find("Proxy-Authorization");
    const auto token = authorization != nullptr ? token_in(*authorization) : std::nullopt;
    Objection objection = co_await identify(token);
    if (objection) co_return co_await reject(std::move(*objection), &*head);
  }

  if (head->method == "CONNECT" && !tunnel_) {
    if (head->framing.has_body()) co_return co_await refuse(*text, "CONNECT cannot have a body");
    Result<net::Endpoint> target = net::parse_endpoint(head->target, std::nullopt);
    co_return co_await enter_tunnel(std::move(target), Entrance::connect);
  }

  net::RequestClaims claims{.method = head->method,
                            .target = head->target,
                            .tunnel = tunnel_for(*head),
                            .secure = client_.tls() != nullptr,
                            .server_name = server_name_};
  if (const std::string* host = head->fields.find("Host")) claims.host_header = *host;

  Result<Request> request = net::parse_request(claims);
  if (!request) co_return co_await refuse(*text, request.error());

  Exchange exchange{*caller_, client_, origin_, std::move(*head), std::move(*request)};
  co_return co_await exchange.run();
}

io::Task<Objection> Conversation::identify(const std::optional<std::string>& token) {
  auto admitted = doorkeeper_->admit(token);
  if (!admitted) co_return std::move(admitted.error());
  if (*admitted == caller_) co_return std::nullopt;

  origin_.reset();
  caller_ = std::move(*admitted);
  // One that has its place keeps it, whatever tokens it goes on to show.
  if (share_.size() == 0) share_ = services_->sockets.share_of(caller_->gate().agent);
  if (std::cmp_less_equal(caller_.use_count(), services_->options.limits.connections) &&
      share_.resize(1)) {
    seat_.reset();
    co_return std::nullopt;
  }

  Rejection rejection = co_await record_excess();
  caller_.reset();
  co_return rejection;
}

/// What comes from nobody known is refused without a record, since it has no gate.
io::Task<Rejection> Conversation::record_malformed(std::string_view sent, std::string problem,
                                                   unsigned status) {
  if (!caller_) co_return saying(status, problem);

  Rejection rejection = co_await malformed(*caller_, sent, std::move(problem));
  if (rejection.status == 400) rejection.status = status;
  co_return rejection;
}

io::Task<Rejection> Conversation::record_excess() {
  const Limits& limits = services_->options.limits;
  std::string problem =
      services_->sockets.share_of(caller_->gate().agent).exhausted()
          ? too_many_sockets(limits)
          : fmt::format("over the limit of {} connections at once (limits.connections)",
                        limits.connections);
  return record_malformed("a connection", std::move(problem), 503);
}

io::Task<Afterwards> Conversation::refuse(std::string_view sent, std::string problem,
                                          unsigned status) {
  Rejection rejection = co_await record_malformed(sent, std::move(problem), status);
  co_return co_await reject(std::move(rejection));
}

io::Task<Afterwards> Conversation::reject(Rejection rejection, const RequestHead* request) {
  // Some clients send their credentials only when asked, and on the same connection.
  const bool keep_open = rejection.status == 407 && request != nullptr && request->persistent() &&
                         !request->framing.has_body();
  write_rejection(client_.queued(), rejection, request, keep_open);
  co_await client_.send();
  co_return keep_open ? Afterwards::next_request : Afterwards::close;
}

}  // namespace tipstaff::http
