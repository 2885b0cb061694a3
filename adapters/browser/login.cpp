#include "adapters/browser/login.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "actors/capabilities/logins.hpp"
#include "adapters/browser/actions.hpp"
#include "kernel/secret/login.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::string_view find_password = R"js((selector) =>
  all(selector || "input").find((e) => e.matches("input[type=password]:enabled") && shown(e))
)js";

// The field before the password, or on a page that asks for the username first, one that says so.
constexpr std::string_view find_username = R"js((selector) => {
  const usable = all(selector || "input").filter((e) => e.matches("input:enabled") && shown(e));
  const takesName = (e) => ["text", "email", "tel"].includes(e.type) && !e.readOnly;
  const password = usable.findIndex((e) => e.type === "password");
  if (selector) return usable.find(takesName);
  if (password >= 0) {
    return usable.slice(0, password).findLast((e) => takesName(e) && e.form === usable[password].form);
  }
  const says = /user|e-?mail|login|account|identifier/i;
  return usable.find((e) => takesName(e) && says.test(`${e.autocomplete} ${e.type} ${e.name} ${e.id}`));
})js";

// No script can forge `location`, and nothing runs between the check and the value, as it could
// between a check and key presses.
constexpr std::string_view put_value = R"js(function (origin, value) {
  this.focus();
  if (location.origin !== origin || this.ownerDocument !== document || !this.isConnected) return false;
  this.value = value;
  this.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  this.dispatchEvent(new Event("change", { bubbles: true }));
  return true;
})js";

struct Field {
  std::string_view name;
  std::string_view finder;
  std::string selector;
};

/// The fields of one kind, from every frame.
io::Task<Answer<std::vector<Element>>> candidates(Page& page, const Field& field) {
  return page.search(field.finder, json::array{field.selector});
}

/// The first whose own frame may have the login. None if there are none; a failure if there are
/// only others.
Result<const Element*> fitting(const std::vector<Element>& elements, const SiteLogin& login) {
  for (const Element& element : elements) {
    if (capabilities::check_frame(login, element.frame.url)) return &element;
  }
  if (elements.empty()) return nullptr;
  return failure(capabilities::check_frame(login, elements.front().frame.url).error());
}

Result<SiteLogin> choose_login(const World& world, const browser::Login& wanted,
                               const std::vector<Element>& fields) {
  std::vector<SiteLogin> logins = capabilities::site_logins(world);
  const auto site = secret::parse_site(wanted.site);
  std::erase_if(logins, [&](const SiteLogin& login) {
    if (!wanted.username.empty() && login.username != wanted.username) return true;
    if (wanted.site.empty()) return !fitting(fields, login);
    return !site || (login.site != *site && std::ranges::count(login.aliases, *site) == 0);
  });

  if (logins.size() == 1) return logins.front();
  if (!logins.empty()) return failure("several credentials fit: name the site and the username");
  return failure(fmt::format(
      "no stored credential fits {}. A person can add one with `tipstaff credential set`",
      text::quote(wanted.site.empty() ? fields.front().frame.origin : wanted.site)));
}

browser::Intent login_intent(const World& world, const SiteLogin& login) {
  const std::string site = capabilities::setting_of(login).site;
  browser::Intent intent{browser::fill_login_tool, {{"site", site}}};
  if (std::ranges::count(capabilities::site_logins(world), login.site, &SiteLogin::site) > 1) {
    intent.arguments["username"] = login.username;
  }
  return intent;
}

io::Task<Answer<browser::Deed>> deny_login(const Caller& caller, std::string_view tool,
                                           std::string problem) {
  const auto denial = co_await Referee::deny(caller, std::string{tool}, std::move(problem));
  co_return deed_of(denial);
}

/// One fill-login that has been allowed.
struct Filling {
  Page& page;
  const Caller& caller;
  const SiteLogin& login;
  browser::Deed deed;

  /// The field is looked for afresh, since the page may have moved. One that it lacks is skipped.
  io::Task<Answer<void>> fill(const Field& field, bool is_password) {
    const auto found = co_await candidates(page, field);
    if (!found) co_return refused(found.error());
    const Result<const Element*> element = fitting(*found, login);
    if (!element) co_return refused(RefusalCode::forbidden, element.error());
    if (*element == nullptr) co_return Answer<void>{};

    Answer<std::string> value = login.username;
    if (is_password) value = co_await placeholder_for(**element);
    if (!value) co_return refused(value.error());

    page.mark();
    const json::array arguments{(*element)->frame.origin, *value};
    const auto put = co_await page.apply(**element, put_value, arguments);
    if (!put) co_return refused(put.error());
    if (*put != true) co_return refused(RefusalCode::forbidden, "the field's frame has moved");

    deed.filled.emplace_back(field.name);
    co_await page.settle();
    co_return Answer<void>{};
  }

  io::Task<Answer<std::string>> placeholder_for(const Element& element) const {
    Station& station = page.station();
    const auto name = co_await page.apply(element, "function () { return this.name; }");
    if (!name) co_return refused(name.error());
    const auto noted = co_await station.referee.note_login(element.frame.url);
    if (!noted) co_return refused(noted.error());

    const auto minted = capabilities::mint_password_placeholder(
        station.services, station.referee.own()->id(), login,
        std::string{name->is_string() ? name->get_string().subview() : ""}, deed.verdict.attempt);
    if (!minted) co_return refused(RefusalCode::unavailable, minted.error());
    co_return *minted;
  }

  io::Task<Answer<void>> fill_both(const Field& username, const Field& password,
                                   bool expects_password) {
    Answer<void> done = co_await fill(username, false);
    if (done) done = co_await fill(password, true);
    const bool has_password = std::ranges::count(deed.filled, password.name) > 0;
    if (done && (deed.filled.empty() || (expects_password && !has_password))) {
      co_return refused(RefusalCode::forbidden, "the page has moved, and the field is gone");
    }
    co_return done;
  }
};

/// Nothing that the agent has planted in the site runs here: no script, worker or cached page.
io::Task<Answer<void>> open_private_tab(Station& station, std::string context, std::string url) {
  const auto tab = co_await station.tabs.open(std::move(context));
  if (!tab) co_return refused(tab.error());

  station.link.tell(tab->session, "Network.enable");
  station.link.tell(tab->session, "Network.setBypassServiceWorker", {{"bypass", true}});
  station.link.tell(tab->session, "Network.setCacheDisabled", {{"cacheDisabled", true}});
  station.link.tell(tab->session, "Page.navigate", {{"url", url}});
  co_return Answer<void>{};
}

}  // namespace

io::Task<Answer<browser::Deed>> fill_login(Page& page, Caller caller, browser::Login wanted) {
  Station& station = page.station();
  const Field username{"username", find_username, wanted.username_selector};
  const Field password{"password", find_password, wanted.password_selector};

  // Nobody is asked about a login that could not be filled.
  auto fields = co_await candidates(page, password);
  const bool has_password = fields && !fields->empty();
  if (fields && !has_password && password.selector.empty()) {
    fields = co_await candidates(page, username);
  }
  if (!fields) co_return refused(fields.error());
  if (fields->empty())
    co_return refused(RefusalCode::unknown, "the page shows no such login field");

  const World& world = station.services.runtime.world();
  const Result<SiteLogin> login = choose_login(world, wanted, *fields);
  const auto fit = login.and_then([&](const SiteLogin& one) { return fitting(*fields, one); });
  if (!fit) co_return co_await deny_login(caller, browser::fill_login_tool, fit.error());

  const browser::Intent intent = login_intent(world, *login);
  const auto ruling = co_await station.referee.authorize(caller, intent);
  if (!allows(ruling)) co_return deed_of(ruling);

  Filling filling{page, caller, *login, deed_of(ruling).value()};
  const Answer<void> done = co_await filling.fill_both(username, password, has_password);
  Referee::finish(caller, ruling->verdict, done ? "" : done.error().message);
  if (done) co_return filling.deed;
  if (done.error().code != RefusalCode::forbidden) co_return refused(done.error());

  const std::string_view left =
      filling.deed.filled.empty() ? "nothing was" : "the password was not";
  const std::string problem = fmt::format("{} filled: {}", left, done.error().message);
  co_return co_await deny_login(caller, browser::fill_login_tool, problem);
}

io::Task<Answer<browser::Deed>> request_login(Page& page, Caller caller) {
  Station& station = page.station();
  const auto url = co_await page.url();
  if (!url) co_return refused(url.error());
  if (!url->starts_with("https://")) {
    co_return co_await deny_login(caller, browser::request_login_tool, std::string{no_login_page});
  }

  const browser::Intent intent{browser::request_login_tool, {{"url", *url}}};
  const auto ruling = co_await station.referee.authorize(caller, intent);
  if (!allows(ruling)) co_return deed_of(ruling);

  const Answer<void> done = co_await let_person_log_in(page, *url);
  Referee::finish(caller, ruling->verdict, done ? "" : done.error().message);
  if (!done) co_return refused(done.error());
  co_return deed_of(ruling);
}

io::Task<Answer<void>> let_person_log_in(Page& page, std::string url) {
  Station& station = page.station();
  Turn& turn = station.turn;
  const std::optional<Instant> earlier_input = turn.control.last_input();
  const Tab* tab = station.tabs.find(page.tab());
  const std::string context = tab == nullptr ? "" : tab->context;
  turn.control.begin_login(station.loop.now());
  turn.persons = turn.private_tabs = true;
  turn.handed_back = false;
  turn.changed.ring();

  Answer<void> done = co_await station.referee.record(gate::Handover::login);
  if (done) done = co_await station.referee.note_login(url);
  if (done) done = co_await open_private_tab(station, context, url);
  if (!done) {
    turn.control.hand_back();
    turn.handed_back = true;
    turn.changed.ring();
  }
  while (turn.persons) {
    co_await turn.changed.wait();
  }
  if (done && turn.control.last_input() == earlier_input) {
    done = refused(RefusalCode::conflict, "nobody logged in");
  }
  if (!done) co_return done;

  station.tabs.choose(page.tab());
  page.mark();
  co_await page.call("Page.reload");
  co_await page.settle();
  co_return done;
}

}  // namespace tipstaff::cdp
