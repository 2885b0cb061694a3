// IP addresses, and which of them belong to the public internet.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::net {

/// An IPv4 address is held in its mapped form, so ::ffff:10.0.0.1 and 10.0.0.1 are one address.
struct Address {
  std::array<std::uint8_t, 16> bytes{};

  auto operator<=>(const Address&) const = default;
};

/// Four plain decimal numbers, or IPv6 without brackets or zone.
std::optional<Address> parse_address(std::string_view text);

std::string to_string(const Address& address);

/// What a non-public address is for, such as "loopback". Empty for a public one.
std::optional<std::string_view> special_purpose(const Address& address);

/// Whether dialling it reaches what listens on this machine's loopback.
bool is_local(const Address& address);

/// A block of addresses of one family, on one port or on all.
struct Range {
  Address base;
  /// Counted over all 128 bits.
  std::uint8_t prefix = 128;
  std::optional<std::uint16_t> port;
};

/// "10.0.0.1", "10.0.0.0/8" or "fd00::/8", then an optional ":port". A single IPv6 address needs
/// brackets before a port.
Result<Range> parse_range(std::string_view text);

bool covers(const Range& range, const Address& address, std::uint16_t port);

}  // namespace tipstaff::net
