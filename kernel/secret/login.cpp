#include "kernel/secret/login.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/net/host.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::secret {
namespace {

constexpr std::size_t longest_username = 256;

bool is_at_or_below(const Host& host, const Host& apex) {
  return host == apex || net::is_below(host, apex);
}

}  // namespace

Result<BoundHost> parse_site(std::string_view text) {
  if (text::has_any_of(text, "*")) {
    return failure(fmt::format("{} is not a site; give the domain, which covers the names below it",
                               text::quote(text)));
  }

  // It is often pasted from the address bar.
  constexpr std::string_view scheme = "https://";
  if (text.starts_with(scheme))
    text = text.substr(0, text.find('/', scheme.size())).substr(scheme.size());
  if (text.starts_with("http://")) return failure("a password is only ever sent over HTTPS");
  return parse_bound_host(text);
}

Result<void> check_username(std::string_view username) {
  if (username.empty() || username.size() > longest_username ||
      std::ranges::any_of(username, text::is_control)) {
    return failure(
        fmt::format("a username is 1 to {} bytes, with no control character", longest_username));
  }
  return {};
}

SecretName name_of(const SiteLogin& login) {
  return {fmt::format("{}@{}", login.username, to_string(login.site))};
}

SecretBinding binding_for(const SiteLogin& login) {
  SecretBinding binding{.login = login};
  const auto add = [&](const BoundHost& site) {
    binding.hosts.push_back(site);
    if (!net::is_address(site.host)) binding.hosts.push_back({site.host, true, site.port});
  };
  add(login.site);
  std::ranges::for_each(login.aliases, add);
  return binding;
}

bool serves(const SiteLogin& login, const Host& host, std::uint16_t port, const Host& domain) {
  const auto covers = [&](const BoundHost& site) {
    if (site.port != 0 && site.port != port) return false;
    if (host == site.host) return true;
    return !net::is_address(host) && is_at_or_below(host, site.host) &&
           is_at_or_below(site.host, domain);
  };
  return covers(login.site) || std::ranges::any_of(login.aliases, covers);
}

std::optional<std::string_view> reason_to_withhold_login(const SecretUse& use) {
  if (!use.secure) return "it is sent only over verified TLS";
  if (!use.binding || !use.binding->login) return "it is not a site credential";
  if (!use.login) return "a password is sent only after a fill-login";
  if (!serves(*use.binding->login, use.host, use.port, use.login->domain)) {
    return "this host is not the credential's site";
  }
  return std::nullopt;
}

}  // namespace tipstaff::secret
