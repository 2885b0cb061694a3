#include "adapters/console/browser_routes.hpp"

#include <algorithm>
#include <array>

#include "actors/ports/browser.hpp"
#include "adapters/console/views.hpp"
#include "adapters/net/calls.hpp"
#include "kernel/browser/message.hpp"

namespace tipstaff::console {
namespace {

using actors::Browser;
using actors::PersonInput;

/// In the order of PersonInput::Kind.
constexpr auto input_kinds = std::to_array<std::string_view>(
    {"move", "down", "up", "wheel", "keydown", "keyup", "paste", "visit", "back", "reload", "tab",
     "accept", "dismiss", "login"});

std::vector<Browser*> running_browsers(const Visit& visit) {
  return visit.browsers == nullptr ? std::vector<Browser*>{} : visit.browsers->running();
}

/// Good until the route next waits. Null when it has ended.
Browser* named_browser(const Visit& visit) {
  for (Browser* browser : running_browsers(visit)) {
    if (browser->session().text == visit.given.text("id")) return browser;
  }
  return nullptr;
}

WebResponse no_such_browser() {
  return problem(HttpStatus::not_found, "that browser has ended");
}

json::object state_of(const Browser& browser, Instant now) {
  const browser::Control& control = browser.control();
  return {{"id", browser.session().text},
          {"agent", browser.agent().text},
          {"paused", control.paused(now)},
          {"held", control.held_since(now).has_value()},
          {"login", control.logging_in(now)}};
}

Result<PersonInput> input_from(const json::object& event) {
  const auto* kind = std::ranges::find(input_kinds, browser::text_at(event, "kind"));
  if (kind == input_kinds.end()) return failure("events: one has no known kind");

  const auto small = [&](std::string_view key) {
    return static_cast<int>(std::clamp(browser::number_at(event, key), 0.0, 255.0));
  };
  return PersonInput{.kind = static_cast<PersonInput::Kind>(kind - input_kinds.begin()),
                     .x = browser::number_at(event, "x"),
                     .y = browser::number_at(event, "y"),
                     .scroll_x = browser::number_at(event, "scrollX"),
                     .scroll_y = browser::number_at(event, "scrollY"),
                     .button = small("button"),
                     .buttons = small("buttons"),
                     .clicks = small("clicks"),
                     .key_code = small("keyCode"),
                     .modifiers = small("modifiers"),
                     .text = std::string{browser::text_at(event, "text")},
                     .code = std::string{browser::text_at(event, "code")}};
}

io::Task<WebResponse> list_browsers(const Visit& visit) {
  json::array items;
  for (const Browser* browser : running_browsers(visit)) {
    items.emplace_back(state_of(*browser, visit.runtime.loop().now()));
  }
  co_return reply_with(json::object{{"items", std::move(items)}});
}

io::Task<WebResponse> show_screen(const Visit& visit) {
  Browser* browser = named_browser(visit);
  if (browser == nullptr) co_return no_such_browser();
  const std::uint64_t seen = visit.given.number("seen").value_or(0);
  const auto view = co_await io::call<actors::BrowserView>(*browser, &Browser::watch, seen);

  browser = named_browser(visit);
  if (browser == nullptr || !view) co_return no_such_browser();
  json::array tabs;
  for (const auto& [id, url, title] : view->tabs) {
    tabs.emplace_back(json::object{{"id", id}, {"url", url}, {"title", title}});
  }

  json::object screen = state_of(*browser, visit.runtime.loop().now());
  screen["version"] = view->version;
  screen["tabs"] = std::move(tabs);
  screen["front"] = view->front;
  screen["picture"] = view->picture;
  if (view->dialog) screen["dialog"] = *view->dialog;
  co_return reply_with(screen);
}

template <void (Browser::*change)()>
io::Task<WebResponse> change_control(const Visit& visit) {
  Browser* browser = named_browser(visit);
  if (browser == nullptr) co_return no_such_browser();
  (browser->*change)();
  co_return WebResponse{};
}

io::Task<WebResponse> give_input(const Visit& visit) {
  std::vector<PersonInput> events;
  for (const json::value& event : browser::array_at(visit.given.members(), "events")) {
    auto input = input_from(browser::object_of(event));
    if (!input) co_return problem(HttpStatus::bad_request, input.error());
    events.push_back(std::move(*input));
  }
  if (events.empty()) co_return problem(HttpStatus::bad_request, "events: give at least one");

  Browser* browser = named_browser(visit);
  if (browser == nullptr) co_return no_such_browser();
  const auto given = co_await io::call<void>(*browser, &Browser::give_input, events);
  co_return given ? WebResponse{} : reply_with(given.error());
}

constexpr auto browser_routes = std::to_array<std::pair<std::string_view, Route>>({
    {"/api/browsers", list_browsers},
    {"/api/screen", show_screen},
    {"/api/take", change_control<&Browser::take_control>},
    {"/api/release", change_control<&Browser::hand_back>},
    {"/api/input", give_input},
});

}  // namespace

Route find_browser_route(std::string_view path) {
  for (const auto& [own_path, route] : browser_routes) {
    if (own_path == path) return route;
  }
  return nullptr;
}

}  // namespace tipstaff::console
