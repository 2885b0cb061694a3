#include "adapters/console/console.hpp"

#include <spdlog/spdlog.h>

#include <charconv>

#include "adapters/console/site.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::console {
namespace {

constexpr std::size_t most_connections = 256;

std::filesystem::path port_file(const os::Home& home) {
  return home.root / "console.port";
}

std::uint16_t remembered_port(const os::Home& home) {
  const std::string digits = os::read_file(port_file(home), kibibyte).value_or("");
  std::uint16_t port = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), port);
  return port;
}

/// An open page finds a restarted daemon only if it is on the same port.
Result<io::Socket> listen_as_before(io::Loop& loop, const os::Home& home) {
  auto listener = io::listen_on_loopback(loop, remembered_port(home));
  return listener ? std::move(listener) : io::listen_on_loopback(loop, 0);
}

void remember_port(const os::Home& home, std::uint16_t port) {
  if (port == remembered_port(home)) return;
  const auto written = os::write_private_file(port_file(home), std::to_string(port) + "\n");
  if (!written) spdlog::warn("the console will change its port: {}", written.error());
}

class ListeningConsole final : public Console {
 public:
  ListeningConsole(io::Socket listener, std::uint16_t port, capabilities::Services& services,
                   const os::Home& home, const ConsoleOptions& options)
      : listener_{std::move(listener)}, port_{port}, site_{services, home, port, options} {
    accepting_.spawn(accept_all());
  }

  [[nodiscard]] std::uint16_t port() const override { return port_; }
  api::ConsoleLink mint_link() override { return site_.mint_link(); }

 private:
  io::Task<> accept_all() {
    const WebHandler handle = [this](const WebRequest& request) { return site_.answer(request); };
    while (true) {
      auto socket = co_await io::accept(listener_);
      if (!socket) {
        spdlog::error("the console has stopped listening: {}", socket.error());
        co_return;
      }

      if (connections_.size() < most_connections) {
        connections_.spawn(serve_connection(std::move(*socket), handle));
      }
      co_await io::yield(listener_.loop());
    }
  }

  io::Socket listener_;
  std::uint16_t port_;
  Site site_;
  io::Tasks connections_;
  io::Tasks accepting_;
};

}  // namespace

Result<std::unique_ptr<Console>> Console::start(io::Loop& loop, capabilities::Services& services,
                                                const os::Home& home,
                                                const ConsoleOptions& options) {
  auto listener =
      options.port != 0 ? io::listen_on_loopback(loop, options.port) : listen_as_before(loop, home);
  if (!listener) return failure("the console " + listener.error());

  const auto address = io::local_address(listener->fd());
  if (!address) return failure(address.error());

  services.egress.shield(address->port);
  if (options.port == 0) remember_port(home, address->port);
  return std::make_unique<ListeningConsole>(std::move(*listener), address->port, services, home,
                                            options);
}

}  // namespace tipstaff::console
