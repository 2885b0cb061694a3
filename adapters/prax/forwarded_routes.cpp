// Routes whose requests go elsewhere: to a model provider, or to TeamWork. Each is sent to the
// daemon's own proxy with the caller's token, so it is judged, recorded and scrubbed like any
// other.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "actors/capabilities/agent.hpp"
#include "adapters/net/stream.hpp"
#include "adapters/prax/route.hpp"
#include "kernel/net/request.hpp"
#include "kernel/policy/path.hpp"

namespace tipstaff::prax {
namespace {

constexpr std::array<std::string_view, 13> fields_left_behind{"authorization",
                                                              "connection",
                                                              "content-length",
                                                              "expect",
                                                              "host",
                                                              "keep-alive",
                                                              "proxy-authorization",
                                                              "proxy-connection",
                                                              "te",
                                                              "trailer",
                                                              "transfer-encoding",
                                                              "upgrade",
                                                              "x-api-key"};

std::string forwarded_head(const Visit& visit, Request base, std::string_view path,
                           const io::WebFields& added) {
  const io::WebRequest& request = visit.request;
  base.path += path;
  std::string head = fmt::format(
      "{} {}{} HTTP/1.1\r\nHost: {}\r\nProxy-Authorization: Bearer {}\r\nConnection: close\r\n",
      request.method, net::url_of(base), request.query,
      base.port == (base.secure ? 443 : 80) && !net::is_address(base.host)
          ? base.host.text
          : net::to_string({base.host, base.port}),
      visit.token);

  for (const auto& [name, value] : request.fields) {
    if (std::ranges::count(fields_left_behind, name) > 0) continue;
    head += fmt::format("{}: {}\r\n", name, value);
  }
  for (const auto& [name, value] : added) {
    head += fmt::format("{}: {}\r\n", name, value);
  }
  if (request.has("content-length") || request.has("transfer-encoding")) {
    head += fmt::format("Content-Length: {}\r\n", request.body.size());
  }
  return head + "\r\n";
}

io::Task<> pass_through(io::Stream& gate, std::string_view body, io::Stream& client) {
  // The gate may have refused before it read everything, and its answer is then still to be had.
  co_await gate.send(body);
  while (true) {
    const bool more = co_await gate.fill();
    if (!more) break;

    const bool sent = co_await client.send(gate.buffered());
    if (!sent) co_return;
    gate.consume(gate.buffered().size());
  }
  if (gate.input() != io::Stream::Input::ended) client.abort();
}

/// A client that leaves takes the connection to the gate with it, which abandons a held request.
io::Task<> relay(std::shared_ptr<io::Stream> gate, std::string_view body, io::Stream& client) {
  io::Task<> passing = pass_through(*gate, body, client);
  io::Task<> departure = client.departure();
  co_await io::first_of(passing, departure);
}

io::Task<Response> forward(Visit& visit, std::string head) {
  const std::array<std::string, 1> loopback{"127.0.0.1"};
  auto dialled =
      co_await io::dial(visit.site.loop, loopback, visit.site.services.daemon.proxy_port);
  if (!dialled) co_return problem_of(HttpStatus::unavailable, dialled.error());

  const auto gate = std::make_shared<io::Stream>(std::move(dialled->socket));
  gate->queued() = std::move(head);

  io::WebResponse response;
  response.take_over = [gate, body = std::string_view{visit.request.body}](io::Stream& client) {
    return relay(gate, body, client);
  };
  co_return response;
}

io::Task<Response> forward_to_provider(Visit& visit) {
  const std::string_view path = visit.request.path;
  const std::string_view name = path.substr(1, path.find('/', 1) - 1);
  const Provider& provider = visit.prax().providers.find(name)->second;

  capabilities::Agent agent{visit.bearer(), visit.prax().agent};
  const auto given =
      co_await io::call<std::vector<api::Variable>>(agent, &capabilities::Agent::placeholders);
  if (!given) co_return problem_of(given.error());

  const auto key = std::ranges::find(*given, provider.secret.text, &api::Variable::name);
  if (key == given->end() || !visit.bearer().world().registry.secrets.contains(provider.secret)) {
    co_return problem_of(
        HttpStatus::bad_gateway,
        fmt::format("there is no key for {0}: run `tipstaff secret set {1} --host {2}`, and list "
                    "{1} under sandbox.secrets in the agent's policy",
                    name, provider.secret.text, provider.base.host.text));
  }

  io::WebFields added{{"Authorization", "Bearer " + key->value}};
  if (provider.api_key_field) {
    added = {{"X-Api-Key", key->value}};
    if (!visit.request.has("anthropic-version"))
      added.emplace_back("Anthropic-Version", "2023-06-01");
  }
  std::string head = forwarded_head(visit, provider.base, path.substr(1 + name.size()), added);
  co_return co_await forward(visit, std::move(head));
}

io::Task<Response> forward_to_teamwork(Visit& visit) {
  // TeamWork has a route with which an agent decides an approval. No spelling of it is passed on.
  const policy::LoosePath path = policy::loosen(visit.request.path);
  if (path.climbs || std::ranges::count(path.words, "approvals") > 0) {
    co_return problem_of(HttpStatus::not_found, "there is no such route");
  }
  if (!visit.prax().teamwork) {
    co_return problem_of(HttpStatus::not_found,
                         "there is no such route here, and http.prax.teamwork is not set");
  }

  const io::WebFields added{{"X-API-Key", std::string{visit.token}}};
  std::string head = forwarded_head(visit, *visit.prax().teamwork, visit.request.path, added);
  co_return co_await forward(visit, std::move(head));
}

}  // namespace

std::vector<Route> provider_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"", "/openai/{path}", agent, Takes::bytes, forward_to_provider},
      {"", "/anthropic/{path}", agent, Takes::bytes, forward_to_provider},
  };
}

std::vector<Route> teamwork_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"", "/api/external/{path}", agent, Takes::bytes, forward_to_teamwork},
  };
}

}  // namespace tipstaff::prax
