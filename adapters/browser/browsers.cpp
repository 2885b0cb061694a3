#include "adapters/browser/browsers.hpp"

#include <fcntl.h>

#include "adapters/browser/guard.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::size_t shortest_key = 32;

class Guards final : public actors::Browsers {
 public:
  Guards(io::Loop& loop, actors::Egress& egress) : loop_{loop}, egress_{egress} {}

  Result<actors::Subscription> guard(std::shared_ptr<capabilities::Session> session, int pipe,
                                     int listener, std::string key) override {
    os::Fd chromium{pipe};
    os::Fd endpoint{listener};
    const auto address = io::local_address(listener);
    if (!address || address->address != "127.0.0.1")
      return failure("the endpoint is not on 127.0.0.1");
    if (key.size() < shortest_key) return failure("the endpoint's key is too short");

    for (const int descriptor : {pipe, listener}) {
      ::fcntl(descriptor, F_SETFL, O_NONBLOCK);
    }
    egress_.shield(address->port);
    auto guard = std::make_shared<Guard>(std::move(session), io::Socket{loop_, std::move(chromium)},
                                         io::Socket{loop_, std::move(endpoint)}, std::move(key));
    std::erase_if(guards_, [](const std::weak_ptr<Guard>& held) { return held.expired(); });
    guards_.push_back(guard);
    return guard;
  }

  std::vector<actors::Browser*> running() override {
    std::vector<actors::Browser*> browsers;
    for (const std::weak_ptr<Guard>& held : guards_) {
      if (const auto guard = held.lock(); guard && !guard->ended()) browsers.push_back(guard.get());
    }
    return browsers;
  }

 private:
  io::Loop& loop_;
  actors::Egress& egress_;
  std::vector<std::weak_ptr<Guard>> guards_;
};

}  // namespace

std::unique_ptr<actors::Browsers> make_browsers(io::Loop& loop, actors::Egress& egress) {
  return std::make_unique<Guards>(loop, egress);
}

}  // namespace tipstaff::cdp
