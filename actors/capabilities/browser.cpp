#include "actors/capabilities/browser.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <ranges>

#include "actors/capabilities/logins.hpp"

namespace tipstaff::capabilities {

void Browser::act(actors::BrowserAction action, Then<browser::Deed> then) {
  const Bearer& bearer = session_->bearer();
  if (const auto allowed = bearer.check(); !allowed) return then(refused(allowed.error()));

  actors::Browsers* browsers = bearer.services().browsers;
  const auto running = browsers == nullptr ? std::vector<actors::Browser*>{} : browsers->running();
  for (actors::Browser* browser : std::views::reverse(running)) {
    if (browser->agent() != session_->agent()) continue;
    return browser->act(session_, presence_, std::move(action), std::move(then));
  }
  then(refused(RefusalCode::unknown,
               fmt::format("this agent has no browser. Start one: tipstaff browser --agent {}",
                           session_->agent().text)));
}

void Browser::logins(Then<std::vector<browser::Account>> then) {
  session_->bearer().show(std::move(then), accounts_in);
}

std::vector<browser::Account> accounts_in(const World& world) {
  std::vector<browser::Account> accounts;
  for (const SiteLogin& login : site_logins(world)) {
    accounts.push_back({setting_of(login).site, login.username});
  }
  return accounts;
}

void Exec::guard_browser(int pipe, int listener, std::string key, const Then<void>& then) {
  Services& services = bearer_.services();
  Answer<void> allowed = bearer_.check();
  if (allowed && (services.browsers == nullptr || guarded_)) {
    allowed = refused(RefusalCode::conflict, "no browser can be guarded for this command");
  }
  if (!allowed) {
    ::close(pipe);
    ::close(listener);
    return then(allowed);
  }

  auto guard =
      services.browsers->guard(capabilities::share<Session>(services, bearer_, agent_, session_),
                               pipe, listener, std::move(key));
  if (!guard) return then(refused(RefusalCode::invalid, guard.error()));
  guarded_ = std::move(*guard);
  then({});
}

}  // namespace tipstaff::capabilities
