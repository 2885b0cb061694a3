#include "adapters/browser/endpoint.hpp"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>

#include "kernel/base/sha256.hpp"

namespace tipstaff::cdp {
namespace {

constexpr std::size_t most_endpoint_connections = 32;

}  // namespace

Endpoint::Endpoint(Station& station, io::Socket listener, std::string key)
    : station_{station},
      key_{std::move(key)},
      server_{std::move(listener),
              {.name = "a browser's endpoint",
               .answer = [this](const io::WebRequest& request) { return answer(request); },
               .most_connections = most_endpoint_connections}} {}

io::Task<io::WebResponse> Endpoint::answer(const io::WebRequest& request) {
  using io::HttpStatus;

  // A page in the user's own browser can open a WebSocket to any port, but always says so.
  if (request.has("origin"))
    co_return io::problem(HttpStatus::forbidden, "no web page may connect");

  const std::string base = "/" + key_;
  if (sha256(request.path.substr(0, base.size())) != sha256(base)) {
    co_return io::problem(HttpStatus::not_found,
                          "use the whole URL that `tipstaff browser` printed");
  }
  if (station_.link.ended()) {
    co_return io::problem(HttpStatus::unavailable, browser_ended().value().message);
  }

  io::WebResponse response;
  const std::string rest = request.path.substr(base.size());
  const std::string handshake{request.only("sec-websocket-key")};
  if (rest == "/json/version" || rest == "/json/version/") {
    const std::string url = fmt::format("ws://{}{}", request.only("host"), base);
    response.body = json::serialize(json::object{{"webSocketDebuggerUrl", url}});
  } else if (rest.empty() && !handshake.empty()) {
    response.take_over = [this, handshake](io::Stream& stream) { return serve(stream, handshake); };
  } else {
    response = io::problem(HttpStatus::bad_request, "connect with a WebSocket");
  }
  co_return response;
}

io::Task<> Endpoint::serve(io::Stream& stream, std::string handshake) {
  const auto driver = drivers_.emplace(drivers_.end(), station_, stream, handshake);
  const auto remove = [this, driver](void*) { drivers_.erase(driver); };
  const std::shared_ptr<void> membership{nullptr, remove};
  co_await driver->serve();
}

}  // namespace tipstaff::cdp
