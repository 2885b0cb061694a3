// What a person who has logged in can do. Each route translates to the Person capability.
#pragma once

#include <string_view>

#include "actors/capabilities/person.hpp"
#include "adapters/console/changes.hpp"
#include "adapters/console/history.hpp"
#include "adapters/console/parameters.hpp"

namespace tipstaff::console {

/// All of it outlives the route's task.
struct Visit {
  capabilities::Person& person;
  const Parameters& given;
  actors::Runtime& runtime;
  Changes& changes;
  History& history;
  actors::Browsers* browsers;
};

using Route = io::Task<WebResponse> (*)(const Visit&);

/// Null for a path that is none.
Route find_route(std::string_view path);

}  // namespace tipstaff::console
