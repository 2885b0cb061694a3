#include "kernel/net/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "kernel/net/host.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::net {
namespace {

constexpr std::size_t ipv4_offset = 12;
constexpr unsigned ipv4_prefix = 96;
constexpr Address ipv4_base{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 0, 0, 0, 0}};

Address masked(Address address, unsigned prefix) {
  for (std::uint8_t& byte : address.bytes) {
    const unsigned kept = std::min(prefix, 8U);
    byte &= static_cast<std::uint8_t>(0xFF00U >> kept);
    prefix -= kept;
  }
  return address;
}

bool is_ipv4(const Address& address) {
  return std::equal(address.bytes.begin(), address.bytes.begin() + ipv4_offset,
                    ipv4_base.bytes.begin());
}

bool within(const Range& range, const Address& address) {
  return is_ipv4(range.base) == is_ipv4(address) && masked(address, range.prefix) == range.base;
}

Range block(std::string_view text) {
  return parse_range(text).value();
}

/// The IPv4 address that a translator or a relay would deliver to, else the address itself.
Address delivered_to(const Address& address) {
  static const Range nat64 = block("64:ff9b::/96");
  static const Range six_to_four = block("2002::/16");

  const auto embedded_at = [&address](std::size_t offset) {
    Address inner = ipv4_base;
    std::copy_n(address.bytes.begin() + offset, 4, inner.bytes.begin() + ipv4_offset);
    return inner;
  };
  if (within(nat64, address)) return embedded_at(ipv4_offset);
  if (within(six_to_four, address)) return embedded_at(2);
  return address;
}

struct SpecialBlock {
  Range range;
  std::string_view purpose;
};

// IANA's special-purpose registries, narrowest first where blocks overlap. The few anycast services
// inside 192.0.0.0/24 and 2001::/23 go with their blocks: the nearest server may be a local one.
const std::vector<SpecialBlock>& special_blocks() {
  static const std::vector<SpecialBlock> blocks{
      {block("0.0.0.0/8"), "this network"},
      {block("10.0.0.0/8"), "private"},
      {block("100.64.0.0/10"), "carrier-grade NAT"},
      {block("127.0.0.0/8"), "loopback"},
      // Not in the registry, but Azure answers on it from each virtual machine's own host.
      {block("168.63.129.16"), "cloud platform"},
      {block("169.254.0.0/16"), "link-local"},
      {block("172.16.0.0/12"), "private"},
      {block("192.0.0.0/24"), "protocol assignments"},
      {block("192.0.2.0/24"), "documentation"},
      {block("192.88.99.0/24"), "6to4 relay"},
      {block("192.168.0.0/16"), "private"},
      {block("198.18.0.0/15"), "benchmarking"},
      {block("198.51.100.0/24"), "documentation"},
      {block("203.0.113.0/24"), "documentation"},
      {block("224.0.0.0/4"), "multicast"},
      {block("255.255.255.255"), "broadcast"},
      {block("240.0.0.0/4"), "reserved"},

      {block("::"), "unspecified"},
      {block("::1"), "loopback"},
      {block("::/96"), "IPv4-compatible"},
      {block("64:ff9b:1::/48"), "local NAT64"},
      {block("2001::/32"), "Teredo"},
      {block("2001::/23"), "protocol assignments"},
      {block("2001:db8::/32"), "documentation"},
      {block("3fff::/20"), "documentation"},
      {block("fc00::/7"), "private"},
      {block("fe80::/10"), "link-local"},
      {block("ff00::/8"), "multicast"},

      // All that is left outside global unicast, 2000::/3.
      {block("::/3"), "reserved"},
      {block("4000::/2"), "reserved"},
      {block("8000::/1"), "reserved"},
  };
  return blocks;
}

struct RangeParts {
  std::string_view address;
  std::optional<std::string_view> prefix;
  std::optional<std::string_view> port;
};

std::string_view without_brackets(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) return text.substr(1, text.size() - 2);
  return text;
}

RangeParts split_range(std::string_view text) {
  RangeParts parts;

  // The last colon starts a port unless it may be part of an IPv6 address.
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos &&
      (text.find(':') == colon || text.find_first_of("]/") < colon)) {
    parts.port = text.substr(colon + 1);
    text = text.substr(0, colon);
  }

  text = without_brackets(text);
  const std::size_t slash = text.find('/');
  if (slash != std::string_view::npos) parts.prefix = text.substr(slash + 1);
  parts.address = without_brackets(text.substr(0, slash));
  return parts;
}

std::optional<unsigned> parse_prefix(std::string_view text, unsigned longest) {
  unsigned prefix = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), prefix);
  if (error != std::errc{} || end != text.data() + text.size() || prefix > longest) {
    return std::nullopt;
  }
  return prefix;
}

}  // namespace

std::optional<Address> parse_address(std::string_view text) {
  if (text.empty() || text.size() >= INET6_ADDRSTRLEN) return std::nullopt;
  if (text.find_first_not_of("0123456789.:abcdefABCDEF") != std::string_view::npos) {
    return std::nullopt;
  }

  const std::string terminated{text};
  Address address = ipv4_base;
  if (inet_pton(AF_INET, terminated.c_str(), &address.bytes[ipv4_offset]) == 1) return address;
  if (inet_pton(AF_INET6, terminated.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

std::string to_string(const Address& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (is_ipv4(address)) {
    inet_ntop(AF_INET, &address.bytes[ipv4_offset], text.data(), text.size());
  } else {
    inet_ntop(AF_INET6, address.bytes.data(), text.data(), text.size());
  }
  return text.data();
}

std::optional<std::string_view> special_purpose(const Address& address) {
  const Address destination = delivered_to(address);
  for (const SpecialBlock& special : special_blocks()) {
    if (within(special.range, destination)) return special.purpose;
  }
  return std::nullopt;
}

bool is_local(const Address& address) {
  // Linux takes the unspecified address to mean loopback.
  static const std::array local{block("127.0.0.0/8"), block("0.0.0.0/8"), block("::/127")};
  const Address destination = delivered_to(address);
  return std::ranges::any_of(local, [&](const Range& range) { return within(range, destination); });
}

Result<Range> parse_range(std::string_view text) {
  const RangeParts parts = split_range(text);
  const auto address = parse_address(parts.address);
  if (!address) {
    return failure(fmt::format(
        R"({} is not an IP address or block, such as "127.0.0.1:8080", "10.0.0.0/8" or "[::1]:22")",
        text::quote(text)));
  }
  Range range{.base = *address};

  if (parts.prefix) {
    const unsigned implied = parts.address.find(':') == std::string_view::npos ? ipv4_prefix : 0;
    const auto prefix = parse_prefix(*parts.prefix, 128 - implied);
    if (!prefix) {
      return failure(
          fmt::format("{} needs a prefix length from 0 to {}", text::quote(text), 128 - implied));
    }
    range.prefix = static_cast<std::uint8_t>(implied + *prefix);

    // "10.1.2.3/8" may mean one machine or sixteen million.
    if (const Address base = masked(*address, range.prefix); base != *address) {
      return failure(fmt::format(R"({} could mean one address or a block; write "{}" or "{}/{}")",
                                 text::quote(text), to_string(*address), to_string(base),
                                 range.prefix - (is_ipv4(base) ? ipv4_prefix : 0)));
    }
  }

  if (parts.port) {
    const auto port = parse_port(*parts.port);
    if (!port) return failure(port.error());
    range.port = *port;
  }
  return range;
}

bool covers(const Range& range, const Address& address, std::uint16_t port) {
  return range.port.value_or(port) == port && within(range, address);
}

}  // namespace tipstaff::net
