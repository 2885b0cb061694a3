#include "adapters/http/proxy.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "adapters/http/station.hpp"

namespace tipstaff::http {
namespace {

class RunningProxy final : public Proxy {
 public:
  RunningProxy(io::Loop& loop, actors::Runtime& runtime, ProxyOptions options, Issuer issuer,
               io::Socket listener, std::uint16_t port)
      : services_{loop, runtime, std::move(options), {loop, std::move(issuer)}, {port}},
        port_{port},
        lobby_{services_, std::move(listener)} {}

  Result<actors::Subscription> serve(const AgentName& agent, const SessionId& session,
                                     std::vector<int> listeners) override {
    std::vector<os::Fd> owned{listeners.begin(), listeners.end()};
    const auto station = stations_->emplace(stations_->end(), services_, agent, session);

    // The proxy owns the station, so that a subscription may outlive them both.
    actors::Subscription subscription{&*station,
                                      [stations = std::weak_ptr{stations_}, station](void*) {
                                        if (const auto all = stations.lock()) all->erase(station);
                                      }};

    for (os::Fd& listener : owned) {
      if (auto served = station->serve(std::move(listener)); !served)
        return failure(served.error());
    }
    return subscription;
  }

  [[nodiscard]] std::string authority() const override { return services_.inspection.authority(); }

  [[nodiscard]] std::uint16_t port() const override { return port_; }

  [[nodiscard]] std::size_t connections() const override {
    std::size_t count = lobby_.connections();
    for (const Station& station : *stations_) {
      count += station.connections();
    }
    return count;
  }

  void shield(std::uint16_t port) override {
    if (std::ranges::count(services_.own_ports, port) == 0) services_.own_ports.push_back(port);
  }

 private:
  Services services_;
  std::uint16_t port_;
  Lobby lobby_;
  std::shared_ptr<std::list<Station>> stations_ = std::make_shared<std::list<Station>>();
};

}  // namespace

Result<std::unique_ptr<Proxy>> Proxy::start(io::Loop& loop, actors::Runtime& runtime,
                                            ProxyOptions options) {
  Result<Issuer> issuer = Issuer::open(options.keys, loop.now());
  if (!issuer) return failure(issuer.error());

  Result<io::Socket> listener = io::listen_on_loopback(loop, options.port);
  if (!listener) return failure(listener.error());
  const Result<io::SocketAddress> bound = io::local_address(listener->fd());
  if (!bound) return failure(bound.error());

  return std::make_unique<RunningProxy>(loop, runtime, std::move(options), std::move(*issuer),
                                        std::move(*listener), bound->port);
}

}  // namespace tipstaff::http
