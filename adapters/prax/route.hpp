// What a route is, and what it is given.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/capabilities/errand.hpp"
#include "actors/capabilities/holder.hpp"
#include "adapters/net/calls.hpp"
#include "adapters/prax/body.hpp"
#include "adapters/prax/held_sessions.hpp"
#include "adapters/prax/options.hpp"
#include "adapters/prax/response.hpp"
#include "adapters/prax/tickets.hpp"

namespace tipstaff::prax {

/// What lasts from one request to the next. None of it is needed to refuse.
struct Site {
  io::Loop& loop;
  capabilities::Services& services;
  ListenerOptions options;

  HeldSessions sessions{services};
  Tickets tickets;
};

/// One request, from a holder of one of the route's roles.
struct Visit {
  Site& site;
  const io::WebRequest& request;
  std::string_view token;
  capabilities::Holder holder;
  /// What stood in the path for "{id}" or "{path}".
  std::string_view parameter;
  /// Empty unless the route takes JSON.
  Body body;

  [[nodiscard]] const capabilities::Bearer& bearer() const { return holder.bearer; }

  /// Only for Prax's routes.
  [[nodiscard]] const PraxOptions& prax() const { return site.options.prax.value(); }
};

/// A session of Prax's agent for this one request.
io::Task<Answer<std::shared_ptr<capabilities::Errand>>> open_errand(Visit& visit,
                                                                    Duration patience = {});

enum class Takes : std::uint8_t { nothing, json, bytes };

struct Route {
  /// Empty for any.
  std::string_view method;
  /// "{id}" stands for one segment, and a final "{path}" for all the rest.
  std::string_view path;
  std::vector<api::Role> roles;
  Takes takes = Takes::nothing;
  io::Task<Response> (*answer)(Visit&) = nullptr;
};

std::vector<Route> own_routes();
std::vector<Route> approval_routes();
std::vector<Route> browser_routes();
std::vector<Route> command_routes();
std::vector<Route> file_routes();
std::vector<Route> gate_routes();
std::vector<Route> provider_routes();
std::vector<Route> teamwork_routes();

}  // namespace tipstaff::prax
