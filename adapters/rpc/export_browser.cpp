// A session's way to its agent's browser.
#include "actors/capabilities/browser.hpp"
#include "adapters/rpc/exports.hpp"
#include "adapters/rpc/relay.hpp"

namespace tipstaff::rpc {
namespace {

class BrowserServer final : public wire::browser::Browser::Server, Relay<capabilities::Browser> {
 public:
  using Relay::Relay;

 private:
  using Kind = actors::BrowserAction::Kind;

  template <class Context>
  kj::Promise<void> act(Context context, actors::BrowserAction action) {
    const auto put = [](auto results, const browser::Deed& deed) {
      wire::write(results.initDeed(), deed);
    };
    return relay<browser::Deed>(context, put, &capabilities::Browser::act, std::move(action));
  }

  kj::Promise<void> navigate(NavigateContext context) override {
    return act(context, {Kind::navigate, read_text(context.getParams().getUrl())});
  }

  kj::Promise<void> click(ClickContext context) override {
    return act(context, {Kind::click, read_text(context.getParams().getSelector())});
  }

  kj::Promise<void> fill(FillContext context) override {
    const auto params = context.getParams();
    return act(context, {Kind::fill, read_text(params.getSelector()), read_text(params.getText())});
  }

  kj::Promise<void> press(PressContext context) override {
    return act(context, {Kind::press, read_text(context.getParams().getKey())});
  }

  kj::Promise<void> read(ReadContext context) override {
    return act(context, {Kind::read, read_text(context.getParams().getSelector())});
  }

  kj::Promise<void> screenshot(ScreenshotContext context) override {
    return act(context, {Kind::screenshot});
  }

  kj::Promise<void> fillLogin(FillLoginContext context) override {
    return act(context,
               {.kind = Kind::fill_login, .login = wire::read(context.getParams().getLogin())});
  }

  kj::Promise<void> requestLogin(RequestLoginContext context) override {
    return act(context, {Kind::request_login});
  }

  kj::Promise<void> logins(LoginsContext context) override {
    const auto put = [](auto results, const auto& accounts) {
      write_list(results.initAccounts(accounts.size()), accounts);
    };
    return relay<std::vector<browser::Account>>(context, put, &capabilities::Browser::logins);
  }
};

}  // namespace

wire::browser::Browser::Client browser_of(Site& site,
                                          std::shared_ptr<capabilities::Session> session) {
  return kj::heap<BrowserServer>(site, std::make_shared<capabilities::Browser>(std::move(session)));
}

}  // namespace tipstaff::rpc
