// Whether a person is driving the browser, which Prax asks before each of its browser actions.
#include <algorithm>

#include "actors/ports/browser.hpp"
#include "adapters/prax/route.hpp"

namespace tipstaff::prax {
namespace {

boost::json::value seconds_since(const std::optional<Instant>& when, Instant now) {
  if (!when) return nullptr;
  return seconds_in(now - *when);
}

io::Task<Response> browser_control(Visit& visit) {
  actors::Browsers* browsers = visit.site.services.browsers;
  const Instant now = visit.site.loop.now();

  bool paused = false;
  std::optional<Instant> held_since;
  std::optional<Instant> last_input;
  for (const actors::Browser* one :
       browsers ? browsers->running() : std::vector<actors::Browser*>{}) {
    if (one->agent() != visit.prax().agent) continue;

    const browser::Control& control = one->control();
    paused = paused || control.paused(now);
    if (!held_since) held_since = control.held_since(now);
    last_input = std::max(last_input, control.last_input());
  }

  co_return json_response({{"user_in_control", paused},
                           {"held", held_since.has_value()},
                           {"held_for_seconds", seconds_since(held_since, now)},
                           {"seconds_since_user_input", seconds_since(last_input, now)},
                           {"active_window_seconds", seconds_in(browser::input_window)}});
}

}  // namespace

std::vector<Route> browser_routes() {
  const std::vector agent{api::Role::agent};
  return {
      {"GET", "/api/external/browser/control", agent, Takes::nothing, browser_control},
  };
}

}  // namespace tipstaff::prax
