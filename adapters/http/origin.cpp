#include "adapters/http/origin.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "kernel/policy/egress.hpp"

namespace tipstaff::http {
namespace {

/// For resolving, dialling and shaking hands. Nothing after that has a time limit.
constexpr std::chrono::seconds reach_limit{60};

struct Destination {
  net::Endpoint endpoint;
  bool secure = false;
};

Destination destination_of(const Action& action) {
  if (const auto* request = std::get_if<Request>(&action)) {
    return {{request->host, request->port}, request->secure};
  }
  const auto& connection = std::get<Connection>(action);
  return {{connection.host, connection.port}};
}

tl::unexpected<Rejection> cannot_reach(const net::Endpoint& endpoint, std::string_view cause) {
  return tl::unexpected{
      origin_failed(fmt::format("cannot reach {}: {}", net::to_string(endpoint), cause))};
}

io::Task<Reached> dial_vetted(Attempt& attempt, const net::Endpoint& endpoint,
                              std::vector<std::string> addresses) {
  Services& services = attempt.caller().services();
  const std::uint64_t epoch = attempt.caller().epoch();

  auto vetted = co_await attempt.vet(std::move(addresses), endpoint.port);
  if (!vetted) co_return tl::unexpected{std::move(vetted.error())};

  attempt.rely_on(*vetted, endpoint.port);
  co_await attempt.standing();
  Result<io::Dialled> dialled = co_await io::dial(services.loop, *vetted, endpoint.port);
  if (!dialled) co_return cannot_reach(endpoint, dialled.error());

  auto origin = std::make_unique<Origin>(std::move(dialled->socket),
                                         stream_capacity(services.options.limits));
  origin->endpoint = endpoint;
  origin->addresses = {dialled->address};
  origin->epoch = epoch;
  attempt.rely_on(origin->addresses, endpoint.port);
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

  io::Addresses addresses = policy::fixed_addresses(*policy, endpoint.host);
  if (addresses->empty()) addresses = co_await caller.resolver().resolve(endpoint.host.text);
  if (!addresses) co_return tl::unexpected{origin_failed(addresses.error())};

  Reached origin = co_await dial_vetted(attempt, endpoint, std::move(*addresses));
  if (!origin || !destination.secure) co_return origin;

  const Result<void> verified = co_await verify(**origin, caller, *policy);
  if (!verified) co_return cannot_reach(endpoint, verified.error());
  co_return origin;
}

}  // namespace

bool Origin::serves(const Request& request, const Caller& caller) {
  return epoch == caller.epoch() && endpoint.host == request.host &&
         endpoint.port == request.port && (stream.tls() != nullptr) == request.secure &&
         stream.quiet();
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

std::size_t stream_capacity(const Limits& limits) {
  return std::max(limits.http_head, io::Stream::default_capacity);
}

}  // namespace tipstaff::http
