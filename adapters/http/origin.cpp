#include "adapters/http/origin.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "adapters/http/head_parser.hpp"
#include "adapters/http/inflow.hpp"
#include "kernel/policy/egress.hpp"

namespace tipstaff::http {
namespace {

/// For resolving, dialling and shaking hands. Nothing after that has a time limit.
constexpr std::chrono::seconds reach_limit{60};

/// Where a parent proxy is the only way out, DNS for outside names often goes unanswered.
constexpr Duration local_lookup_limit = std::chrono::seconds{2};

struct Destination {
  net::Endpoint endpoint;
  bool secure = false;
  /// A parent proxy may be given the request itself, rather than asked for a tunnel.
  bool forwardable = false;
};

/// The answer to TRACE would quote the parent's credentials.
bool is_forwardable(const Request& request) {
  return !request.secure && !same_name(request.method, "TRACE") &&
         !same_name(request.method, "TRACK");
}

Destination destination_of(const Action& action) {
  if (const auto* request = std::get_if<Request>(&action)) {
    return {{request->host, request->port}, request->secure, is_forwardable(*request)};
  }
  const auto& connection = std::get<Connection>(action);
  return {{connection.host, connection.port}};
}

tl::unexpected<Rejection> cannot_reach(const net::Endpoint& endpoint, std::string_view cause) {
  return tl::unexpected{
      origin_failed(fmt::format("cannot reach {}: {}", net::to_string(endpoint), cause))};
}

/// `addresses` may be dialled as they are.
io::Task<Reached> dial_origin(Attempt& attempt, const net::Endpoint& endpoint,
                              const std::vector<std::string>& addresses) {
  Services& services = attempt.caller().services();
  co_await attempt.standing();

  Result<io::Dialled> dialled = co_await io::dial(services.loop, addresses, endpoint.port);
  if (!dialled) co_return cannot_reach(endpoint, dialled.error());

  auto origin = std::make_unique<Origin>(std::move(dialled->socket),
                                         stream_capacity(services.options.limits));
  origin->addresses = {dialled->address};
  co_return origin;
}

io::Task<Reached> reach_directly(Attempt& attempt, const net::Endpoint& endpoint,
                                 std::vector<std::string> fixed) {
  io::Addresses addresses = std::move(fixed);
  if (addresses->empty())
    addresses = co_await attempt.caller().resolver().resolve(endpoint.host.text);
  if (!addresses) co_return tl::unexpected{origin_failed(addresses.error())};

  auto vetted = co_await attempt.vet(std::move(*addresses), endpoint.port);
  if (!vetted) co_return tl::unexpected{std::move(vetted.error())};

  attempt.rely_on(*vetted, endpoint.port);
  co_return co_await dial_origin(attempt, endpoint, *vetted);
}

io::Task<Result<void>> ask_for_tunnel(io::Stream& stream, const ParentProxy& parent,
                                      const net::Endpoint& target, std::size_t limit) {
  RequestHead request;
  request.method = "CONNECT";
  request.target = net::to_string(target);
  request.fields.set("Host", request.target);
  if (!parent.authorization.empty())
    request.fields.set("Proxy-Authorization", parent.authorization);
  write_head(stream.queued(), request);
  co_await stream.send();

  const Received<std::string_view> text = co_await receive_head(stream, limit);
  if (!text) co_return failure("no answer from the parent proxy: " + text.error().cause);

  const Result<ResponseHead> response = parse_response_head(*text, "HEAD");
  if (!response) co_return failure("no valid answer from the parent proxy: " + response.error());
  if (response->status / 100 != 2) co_return failure(parent_refusal(response->status));
  co_return Result<void>{};
}

/// The parent resolves the name itself, and may know one that this machine does not. Whatever this
/// machine does know of it is vetted all the same.
io::Task<Reached> reach_through(const ParentProxy& parent, Attempt& attempt,
                                const Destination& destination) {
  Caller& caller = attempt.caller();
  Services& services = caller.services();
  net::Endpoint target = destination.endpoint;

  const auto known = co_await io::within(services.loop, local_lookup_limit,
                                         caller.resolver().resolve(target.host.text));
  std::vector<std::string> addresses;
  if (known && known->has_value()) {
    auto vetted = co_await attempt.vet(**known, target.port);
    if (!vetted) co_return tl::unexpected{std::move(vetted.error())};

    // Given the name, the parent might pick an address that was refused.
    addresses = std::move(*vetted);
    if (addresses != **known) target.host = Host{addresses.front()};
    attempt.rely_on(addresses, target.port);
  } else if (!caller.resolver().has_tried(target.host.text)) {
    co_return cannot_reach(target, "too many lookups are under way to vet its address");
  } else if (std::ranges::count(services.own_ports, target.port) > 0) {
    co_return cannot_reach(target, "its address is unknown, and the port is one of Tipstaff's own");
  }

  const io::Addresses of_parent = co_await caller.resolver().resolve(parent.endpoint.host.text);
  if (!of_parent) co_return cannot_reach(parent.endpoint, of_parent.error());

  Reached origin = co_await dial_origin(attempt, parent.endpoint, *of_parent);
  if (!origin) co_return origin;

  (*origin)->addresses = std::move(addresses);
  if (destination.forwardable && target == destination.endpoint) {
    (*origin)->forwarder = &parent;
    co_return origin;
  }

  const Result<void> opened =
      co_await ask_for_tunnel((*origin)->stream, parent, target, services.options.limits.http_head);
  if (!opened) co_return cannot_reach(destination.endpoint, opened.error());
  co_return origin;
}

io::Task<Result<void>> verify(Origin& origin, Caller& caller, const policy::Policy& policy) {
  Result<io::Tls> tls =
      caller.services().inspection.toward_origin(origin.endpoint.host, policy.source.authorities);
  if (!tls) co_return failure(tls.error());

  const Result<void> secured = co_await origin.stream.secure(std::move(*tls));
  if (secured || SSL_get_verify_result(origin.stream.tls()) == X509_V_OK) co_return secured;
  co_return failure(
      secured.error() +
      "\n  A person can trust its authority under network.upstream_ca in the policy.");
}

io::Task<Reached> reach_unhurried(Attempt& attempt, const Destination& destination) {
  Caller& caller = attempt.caller();
  const net::Endpoint& endpoint = destination.endpoint;
  const auto policy = caller.policy();
  if (!policy) co_return tl::unexpected{unavailable("the session has closed")};

  const std::uint64_t epoch = caller.epoch();
  const std::optional<ParentProxy>& parent = caller.services().options.parent;
  std::vector<std::string> fixed = policy::fixed_addresses(*policy, endpoint.host);
  const bool pinned = !fixed.empty() && !net::is_address(endpoint.host);

  io::Task<Reached> route = parent && !pinned && parent->serves(endpoint.host)
                                ? reach_through(*parent, attempt, destination)
                                : reach_directly(attempt, endpoint, std::move(fixed));
  Reached origin = co_await route;
  if (!origin) co_return origin;

  (*origin)->endpoint = endpoint;
  (*origin)->epoch = epoch;
  attempt.rely_on((*origin)->addresses, endpoint.port);
  if (!destination.secure) co_return origin;

  const Result<void> verified = co_await verify(**origin, caller, *policy);
  if (!verified) co_return cannot_reach(endpoint, verified.error());
  co_return origin;
}

}  // namespace

bool Origin::serves(const Request& request, const Caller& caller) {
  return epoch == caller.epoch() && endpoint.host == request.host &&
         endpoint.port == request.port && (stream.tls() != nullptr) == request.secure &&
         (forwarder == nullptr || is_forwardable(request)) && stream.quiet();
}

io::Task<Reached> reach(Attempt& attempt) {
  const Destination destination = destination_of(attempt.plea().action);
  co_await attempt.standing();

  std::optional<Reached> origin = co_await io::within(attempt.caller().services().loop, reach_limit,
                                                      reach_unhurried(attempt, destination));
  if (origin) co_return std::move(*origin);

  auto late = cannot_reach(destination.endpoint,
                           fmt::format("no answer within {} seconds", reach_limit.count()));
  late.value().status = 504;
  co_return late;
}

std::string parent_refusal(unsigned status) {
  if (status == 407)
    return "the parent proxy wants other credentials than the daemon's settings give";
  return fmt::format("the parent proxy answered {}", status);
}

std::size_t stream_capacity(const Limits& limits) {
  return std::max(limits.http_head, io::Stream::default_capacity);
}

}  // namespace tipstaff::http
