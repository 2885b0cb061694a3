#include "adapters/prax/listener.hpp"

#include "adapters/prax/router.hpp"

namespace tipstaff::prax {
namespace {

constexpr std::string_view common_fields =
    "Cache-Control: no-store\r\n"
    "X-Content-Type-Options: nosniff\r\n";

class RunningListener final : public Listener {
 public:
  RunningListener(io::Socket socket, std::uint16_t port, capabilities::Services& services,
                  ListenerOptions options)
      : port_{port},
        router_{socket.loop(), services, std::move(options)},
        server_{std::move(socket),
                {.name = "the HTTP listener",
                 .answer = [this](const auto& request) { return router_.answer(request); },
                 .terms = [this](const auto& head) { return router_.terms_for(head); },
                 .fields = common_fields,
                 .cancels = true,
                 .most_connections = os::WaitingRoom::usual_seats}} {}

  [[nodiscard]] std::uint16_t port() const override { return port_; }

 private:
  std::uint16_t port_;
  Router router_;
  io::WebServer server_;
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::start(io::Loop& loop, capabilities::Services& services,
                                                  ListenerOptions options) {
  auto socket = io::listen_on_loopback(loop, options.port);
  if (!socket) return failure("the HTTP listener " + socket.error());

  const auto address = io::local_address(socket->fd());
  if (!address) return failure(address.error());

  services.egress.shield(address->port);
  return std::make_unique<RunningListener>(std::move(*socket), address->port, services,
                                           std::move(options));
}

}  // namespace tipstaff::prax
