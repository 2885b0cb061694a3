#include "adapters/console/console.hpp"

#include <spdlog/spdlog.h>

#include <charconv>

#include "adapters/console/site.hpp"
#include "adapters/os/files.hpp"

namespace tipstaff::console {
namespace {

// Trusted Types with no policy make the browser itself refuse to parse a string as markup.
constexpr std::string_view protective_fields =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "X-Frame-Options: DENY\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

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
      : port_{port},
        site_{services, home, port, options},
        server_{std::move(listener),
                {.name = "the console",
                 .answer = [this](const WebRequest& request) { return site_.answer(request); },
                 .fields = protective_fields}} {}

  [[nodiscard]] std::uint16_t port() const override { return port_; }
  api::ConsoleLink mint_link() override { return site_.mint_link(); }

 private:
  std::uint16_t port_;
  Site site_;
  io::WebServer server_;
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
