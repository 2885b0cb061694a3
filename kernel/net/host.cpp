#include "kernel/net/host.hpp"

#include <fmt/core.h>
#include <idn2.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "kernel/net/address.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::net {
namespace {

constexpr std::size_t longest_name = 253;
constexpr std::size_t longest_label = 63;

/// Lower-case ASCII, by UTS 46 as browsers apply it.
Result<std::string> to_ascii(std::string_view name) {
  if (std::ranges::any_of(name, text::is_control)) return failure("it has a control character");

  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (std::ranges::all_of(name, is_ascii)) return text::lower_case(name);
  if (name.size() > 4 * longest_name) return failure("it is too long");

  const std::string terminated{name};
  char* converted = nullptr;
  const int status =
      idn2_to_ascii_8z(terminated.c_str(), &converted, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
  const std::unique_ptr<char, decltype(&idn2_free)> owned{converted, idn2_free};
  if (status != IDN2_OK) return failure("it is not a valid international name");
  return text::lower_case(converted);
}

/// Resolvers read such a label as part of an address, each in its own way.
bool is_numeric_label(std::string_view label) {
  if (label.starts_with("0x")) return std::ranges::all_of(label.substr(2), text::is_hex_digit);
  return std::ranges::all_of(label, text::is_digit);
}

Result<void> check_name(std::string_view name) {
  if (name.empty()) return failure("it is empty");
  if (name.size() > longest_name) return failure("it is too long");

  const auto stray = std::ranges::find_if_not(
      name, [](char c) { return text::is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; });
  if (stray != name.end()) return failure(fmt::format("a name cannot have '{}' in it", *stray));

  for (std::string_view rest = name;;) {
    const std::string_view label = rest.substr(0, rest.find('.'));
    if (label.empty()) return failure("it has an empty label");
    if (label.size() > longest_label) return failure("a label is longer than 63 characters");

    if (label.size() == rest.size()) {
      if (is_numeric_label(label)) return failure("an IPv4 address is four plain decimal numbers");
      return {};
    }
    rest.remove_prefix(label.size() + 1);
  }
}

Result<Host> canonical_host(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) {
    const auto address = parse_address(text.substr(1, text.size() - 2));
    if (!address || !text::has_any_of(text, ":")) return failure("it is not an IPv6 address");
    return Host{to_string(*address)};
  }
  if (const auto address = parse_address(text)) return Host{to_string(*address)};

  auto name = to_ascii(text);
  if (!name) return failure(name.error());
  if (name->ends_with('.')) name->pop_back();

  if (const auto checked = check_name(*name); !checked) return failure(checked.error());
  return Host{std::move(*name)};
}

}  // namespace

Result<Host> parse_host(std::string_view text) {
  auto host = canonical_host(text);
  if (host) return host;
  return failure(fmt::format("{} is not a host: {}", text::quote(text), host.error()));
}

bool is_below(const Host& host, const Host& apex) {
  const std::string_view name = host.text;
  const std::size_t length = apex.text.size();
  return length > 0 && name.size() > length && name.ends_with(apex.text) &&
         name[name.size() - length - 1] == '.';
}

bool is_address(const Host& host) {
  return parse_address(host.text).has_value();
}

Result<std::uint16_t> parse_port(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (error != std::errc{} || end != text.data() + text.size() || port == 0) {
    return failure(fmt::format("{} is not a port from 1 to 65535", text::quote(text)));
  }
  return port;
}

Result<Endpoint> parse_endpoint(std::string_view text, std::optional<std::uint16_t> default_port) {
  const std::size_t colon = text.find(':', text.starts_with('[') ? text.find(']') : 0);
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if (text::has_any_of(digits, ":")) {
    return failure(fmt::format("{} is not host:port; an IPv6 address goes in square brackets",
                               text::quote(text)));
  }

  auto host = parse_host(text.substr(0, colon));
  if (!host) return failure(host.error());

  if (digits.empty()) {
    if (!default_port) return failure(fmt::format("{} has no port", text::quote(text)));
    return Endpoint{std::move(*host), *default_port};
  }

  const auto port = parse_port(digits);
  if (!port) return failure(port.error());
  return Endpoint{std::move(*host), *port};
}

std::string to_string(const Endpoint& endpoint) {
  const std::string& host = endpoint.host.text;
  if (text::has_any_of(host, ":")) return fmt::format("[{}]:{}", host, endpoint.port);
  return fmt::format("{}:{}", host, endpoint.port);
}

}  // namespace tipstaff::net
