// The three ways into a tunnel, and how the proxy finds out what is spoken in one.
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "adapters/http/conversation.hpp"
#include "adapters/http/relay.hpp"
#include "adapters/http/socks.hpp"
#include "kernel/policy/egress.hpp"

namespace tipstaff::http {
namespace {

/// How long a client may keep silent before it is taken to be waiting for the server.
constexpr Duration short_silence = std::chrono::milliseconds{200};

/// The same, where a wrong guess would put a question to a person or end in a denial.
constexpr Duration long_silence = std::chrono::seconds{3};

/// Web servers accept much that is not quite HTTP or TLS, which must not pass as raw bytes.
bool is_web_port(std::uint16_t port) {
  return port == 80 || port == 443;
}

template <class Message>
io::Task<Result<Message>> receive_socks(
    io::Stream& client, Result<std::optional<Message>> (*parse)(std::string_view&)) {
  for (;;) {
    std::string_view input = client.buffered();
    Result<std::optional<Message>> message = parse(input);
    if (!message) co_return failure(message.error());
    if (message->has_value()) {
      client.consume(client.buffered().size() - input.size());
      co_return std::move(**message);
    }

    const bool more = co_await client.fill();
    if (!more) co_return failure("the SOCKS5 message is not whole");
  }
}

Result<net::Endpoint> endpoint_of(std::string_view host, std::uint16_t port) {
  if (port == 0) return failure("there is no port 0");
  return net::parse_host(host).map(
      [port](Host named) { return net::Endpoint{std::move(named), port}; });
}

socks::Status socks_status_of(const Objection& objection) {
  if (!objection) return socks::Status::succeeded;
  if (objection->status == 503) return socks::Status::failed;
  return objection->status > 500 ? socks::Status::unreachable : socks::Status::not_allowed;
}

/// Ends when the tunnel cannot be opened, or the server has spoken or closed.
io::Task<> hear_server(OpaqueTunnel& tunnel, io::Task<Objection>& opening) {
  co_await io::first_of(opening);
  co_await tunnel.await_origin();
}

}  // namespace

io::Task<> Conversation::serve_transparently() {
  Result<net::Endpoint> target =
      io::local_address(client_.socket().fd()).and_then([](const io::SocketAddress& dialled) {
        return endpoint_of(dialled.address, dialled.port);
      });
  const Afterwards afterwards = co_await enter_tunnel(std::move(target), Entrance::transparent);
  co_await finish(afterwards);
}

io::Task<bool> Conversation::greet_by_socks() {
  const Result<socks::Greeting> greeting = co_await receive_socks(client_, socks::parse_greeting);
  if (!greeting) co_return false;

  socks::Method method = socks::Method::unacceptable;
  if (greeting->offers_password) method = socks::Method::password;
  if (greeting->offers_nothing && doorkeeper_ == nullptr) method = socks::Method::nothing;
  client_.queued() += socks::answer_greeting(method);
  co_await client_.send();
  if (method != socks::Method::password) co_return method == socks::Method::nothing;

  const Result<socks::Login> login = co_await receive_socks(client_, socks::parse_login);
  if (!login) co_return false;

  const std::optional<std::string> token = login->password;
  Objection objection;
  if (doorkeeper_ != nullptr) objection = co_await identify(token);
  client_.queued() += socks::answer_login(!objection);
  co_await client_.send();
  co_return !objection;
}

io::Task<Afterwards> Conversation::serve_socks() {
  const bool greeted = co_await greet_by_socks();
  if (!greeted) co_return Afterwards::close;

  const Result<socks::Order> order = co_await receive_socks(client_, socks::parse_order);
  if (order && !order->connect) {
    co_await record_malformed("SOCKS5", "only TCP connections outward pass the gate", 400);
    client_.queued() += socks::answer_order(socks::Status::unsupported);
    co_await client_.send();
    co_return Afterwards::close;
  }

  Result<net::Endpoint> target =
      order.and_then([](const socks::Order& given) { return endpoint_of(given.host, given.port); });
  co_return co_await enter_tunnel(std::move(target), Entrance::socks);
}

io::Task<Afterwards> Conversation::enter_tunnel(Result<net::Endpoint> target, Entrance entrance) {
  const Result<Host> host = target.and_then(
      [this](const net::Endpoint& asked) { return caller_->names().meaning_of(asked.host); });
  if (!host) {
    Rejection rejection = co_await record_malformed("CONNECT", host.error(), 400);
    co_return co_await answer_entrance(entrance, std::move(rejection));
  }

  origin_.reset();
  tunnel_ = net::Endpoint{*host, target->port};
  nameless_ = entrance != Entrance::connect && (host->text == "127.0.0.1" || host->text == "::1");

  const auto policy = caller_->policy();
  if (policy && !policy::inspects(*policy, raw_target().host, target->port)) {
    co_return co_await carry_opaquely(entrance);
  }

  // Nothing is judged or dialled yet. Clients hide the body of an answer to CONNECT, so a denial
  // waits for the request inside, where it will be read.
  co_await answer_entrance(entrance, std::nullopt);
  co_return co_await explore_tunnel();
}

std::optional<net::Endpoint> Conversation::tunnel_for(const RequestHead& head) const {
  const std::string* host = nameless_ ? head.fields.find("Host") : nullptr;
  if (host == nullptr || !tunnel_) return tunnel_;

  const net::Endpoint by_name{Host{"localhost"}, tunnel_->port};
  return net::parse_endpoint(*host, by_name.port) == by_name ? by_name : tunnel_;
}

/// Raw bytes carry no name, so loopback goes by the one that the policy has a rule for.
net::Endpoint Conversation::raw_target() const {
  const net::Endpoint& dialled = tunnel_.value();
  const auto policy = nameless_ ? caller_->policy() : nullptr;
  if (!policy) return dialled;

  const auto has_rule = [&](const Host& host) {
    const Reason reason = policy::assess(*policy, Connection{host, dialled.port}, {}).reason;
    return reason == Reason::allow_rule || reason == Reason::ask_rule ||
           reason == Reason::deny_rule;
  };
  const Host name{"localhost"};
  return has_rule(name) && !has_rule(dialled.host) ? net::Endpoint{name, dialled.port} : dialled;
}

io::Task<Afterwards> Conversation::answer_entrance(Entrance entrance, Objection objection) {
  std::string& answer = client_.queued();
  if (entrance == Entrance::transparent) {
    // Words of the gate's own could be taken for the server's. A reset cannot.
    if (objection) client_.abort();
    co_return Afterwards::drop;
  }

  if (entrance == Entrance::socks) {
    answer += socks::answer_order(socks_status_of(objection));
  } else if (objection) {
    write_rejection(answer, *objection, nullptr, false);
  } else {
    answer += "HTTP/1.1 200 Connection established\r\n\r\n";
  }
  co_await client_.send();
  co_return Afterwards::close;
}

io::Task<Afterwards> Conversation::carry_opaquely(Entrance entrance) {
  OpaqueTunnel tunnel{*caller_, client_, raw_target()};
  const Objection objection = co_await tunnel.open();
  const Afterwards afterwards = co_await answer_entrance(entrance, objection);
  if (objection) co_return afterwards;

  co_await tunnel.carry();
  co_return Afterwards::drop;
}

io::Task<Afterwards> Conversation::explore_tunnel() {
  const net::Endpoint& target = tunnel_.value();
  Opening opening = Opening::undecided;
  if (is_web_port(target.port)) {
    opening = co_await await_opening();
    if (opening != Opening::tls) opening = Opening::http;
  } else {
    opening = co_await await_either_side();
  }

  if (opening == Opening::tls) co_return co_await begin_tls();
  co_return opening == Opening::http ? Afterwards::next_request : Afterwards::drop;
}

/// Undecided only when the client has closed, or has filled the buffer.
io::Task<Opening> Conversation::await_opening() {
  for (bool more = true;;) {
    const Opening opening = classify_opening(client_.buffered());
    if (opening != Opening::undecided || !more) co_return opening;
    more = co_await client_.fill();
  }
}

/// TLS or HTTP, for the caller to inspect. Anything else has been carried, or refused, as raw
/// bytes.
io::Task<Opening> Conversation::await_either_side() {
  const net::Endpoint target = raw_target();
  const auto inspectable = [](Opening each) {
    return each == Opening::tls || each == Opening::http;
  };

  // This only chooses how long to wait. The gate still gives the verdict.
  const auto policy = caller_->policy();
  const Connection connection{target.host, target.port};
  const bool welcome = policy && policy::assess(*policy, connection, {}).outcome == Outcome::allow;

  const auto early =
      co_await io::within(services_->loop, welcome ? short_silence : long_silence, await_opening());
  if (early && inspectable(*early)) co_return *early;

  // A port scan, or a connection made in advance and never used.
  const bool silent = client_.buffered().empty();
  if (silent && early && !welcome) co_return Opening::other;

  OpaqueTunnel tunnel{*caller_, client_, target};
  tunnel.refuse_inspectable();
  Objection objection;
  {
    io::Task<Objection> opening = tunnel.open();
    if (silent) {
      // A client that was merely slow is still inspected, unless the server has spoken by then.
      io::Task<> server = hear_server(tunnel, opening);
      io::Task<bool> client = client_.fill();
      co_await io::first_of(server, client);
    }
    if (silent && !client_.buffered().empty()) {
      const auto late = co_await io::within(services_->loop, short_silence, await_opening());
      if (late && inspectable(*late)) {
        tunnel.give_way();
        co_return *late;
      }
    }
    objection = co_await opening;
  }

  if (objection) {
    client_.abort();
  } else {
    co_await tunnel.carry();
  }
  co_return Opening::other;
}

io::Task<Afterwards> Conversation::begin_tls() {
  const net::Endpoint& target = tunnel_.value();
  const Result<void> secured =
      co_await client_.secure(services_->inspection.toward_client(target.host));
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

}  // namespace tipstaff::http
