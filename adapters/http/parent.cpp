#include "adapters/http/parent.hpp"

#include <algorithm>
#include <charconv>

#include "kernel/base/base64.hpp"

namespace tipstaff::http {
namespace {

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text[0] == '%' &&
                        std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr == &text[2] + 1;
    plain += escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return plain;
}

bool is_within(const Host& host, std::string_view domain) {
  return host.text == domain || host.text.ends_with("." + std::string{domain});
}

}  // namespace

bool ParentProxy::serves(const Host& host) const {
  if (all_direct || is_within(host, "localhost")) return false;

  if (const auto address = net::parse_address(host.text)) {
    const auto covers = [&](const net::Range& range) { return net::covers(range, *address, 0); };
    return !net::is_local(*address) && std::ranges::none_of(direct_ranges, covers);
  }
  return std::ranges::none_of(direct_names,
                              [&](const Host& name) { return is_within(host, name.text); });
}

Result<void> ParentProxy::exempt(std::string_view pattern) {
  if (pattern == "*") {
    all_direct = true;
    return {};
  }
  if (Result<net::Range> range = net::parse_range(pattern)) {
    range->port.reset();
    direct_ranges.push_back(*range);
    return {};
  }

  if (pattern.starts_with('*')) pattern.remove_prefix(1);
  if (pattern.starts_with('.')) pattern.remove_prefix(1);
  return net::parse_endpoint(pattern, 1).map([this](const net::Endpoint& named) {
    direct_names.push_back(named.host);
  });
}

Result<ParentProxy> parse_parent(std::string_view url) {
  constexpr std::string_view scheme = "http://";
  if (url.starts_with(scheme)) {
    url.remove_prefix(scheme.size());
  } else if (url.find("://") != std::string_view::npos) {
    return failure("a parent proxy's URL must start with http://");
  }

  ParentProxy parent;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    std::string login = without_percent_escapes(url.substr(0, at));
    if (url.find(':') > at) login += ':';
    parent.authorization = "Basic " + base64(login);
    url.remove_prefix(at + 1);
  }

  if (url.ends_with('/')) url.remove_suffix(1);
  Result<net::Endpoint> endpoint = net::parse_endpoint(url, 80);
  if (!endpoint) return failure("a parent proxy's URL must be http://[USER:PASSWORD@]HOST[:PORT]");
  parent.endpoint = std::move(*endpoint);
  return parent;
}

}  // namespace tipstaff::http
