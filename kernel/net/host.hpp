#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::net {

/// The one canonical form that rules, secrets and certificates use. Takes a name in any letter
/// case, Unicode or punycode, or an IP address (IPv6 with or without brackets).
Result<Host> parse_host(std::string_view text);

bool is_address(const Host& host);

/// At any depth, and not the apex itself. Nothing is below the empty name.
bool is_below(const Host& host, const Host& apex);

struct Endpoint {
  Host host;
  std::uint16_t port = 0;

  auto operator<=>(const Endpoint&) const = default;
};

/// Decimal, from 1 to 65535.
Result<std::uint16_t> parse_port(std::string_view text);

/// "host:port" or "[v6]:port". The port may be left out only when there is a default.
Result<Endpoint> parse_endpoint(std::string_view text, std::optional<std::uint16_t> default_port);

/// "host:port", with brackets around an IPv6 address.
std::string to_string(const Endpoint& endpoint);

}  // namespace tipstaff::net
