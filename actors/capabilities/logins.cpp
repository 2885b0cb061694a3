#include "actors/capabilities/logins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/net/request.hpp"
#include "kernel/secret/binding.hpp"
#include "kernel/secret/login.hpp"
#include "kernel/suffix/domain.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {
namespace {

constexpr std::size_t most_aliases = 64;

/// With a capital and a digit, for pages that check before they submit.
constexpr std::string_view ticket_prefix = "Tip1";

const registry::SecretVersion* stored_login(const World& world, const SiteLogin& login) {
  const registry::Secret* stored = find_secret(world, secret::name_of(login));
  return stored == nullptr ? nullptr : &stored->versions.front();
}

Result<BoundHost> parse_own_site(std::string_view text) {
  Result<BoundHost> site = secret::parse_site(text);
  if (!site || net::is_address(site->host) || !text::has_any_of(site->host.text, ".") ||
      !net::registrable_domain(site->host).text.empty()) {
    return site;
  }
  return failure(fmt::format("{} is a public suffix, under which anybody can have a site",
                             text::quote(site->host.text)));
}

}  // namespace

std::vector<SiteLogin> site_logins(const World& world) {
  std::vector<SiteLogin> logins;
  for (const auto& [name, secret] : world.registry.secrets) {
    if (const auto& login = secret.versions.front().binding.login) logins.push_back(*login);
  }
  return logins;
}

Result<void> check_frame(const SiteLogin& login, std::string_view url) {
  const Result<Request> page = net::parse_url("GET", url.substr(0, url.find_first_of("?#")));
  if (!page || !page->secure) return failure("the field's frame is not HTTPS");
  if (secret::serves(login, page->host, page->port, net::registrable_domain(page->host))) return {};

  return failure(fmt::format("the field's frame is on {}, which is not {} or an alias of it",
                             page->host.text, secret::to_string(login.site)));
}

Result<std::string> mint_password_placeholder(Services& services, const SessionId& session,
                                              const SiteLogin& login, std::string field,
                                              const AttemptId& fill) {
  const registry::SecretVersion* stored = stored_login(services.runtime.world(), login);
  if (stored == nullptr || stored->binding.login != login) {
    return failure("the credential has been changed or removed");
  }

  const Instant now = services.runtime.loop().now();
  std::string placeholder = std::string{ticket_prefix} + actors::fresh_id();
  services.vault.tickets().issue({.placeholder = placeholder,
                                  .session = session,
                                  .name = secret::name_of(login),
                                  .version = stored->id,
                                  .field = std::move(field),
                                  .fill = fill,
                                  .expires = now + secret::ticket_life},
                                 now);
  return placeholder;
}

Result<SiteLogin> login_from(const api::LoginSetting& setting, const World& world) {
  Result<BoundHost> site = parse_own_site(setting.site);
  if (!site) return failure(site.error());
  if (const auto fit = secret::check_username(setting.username); !fit) return failure(fit.error());
  if (setting.aliases.size() > most_aliases) {
    return failure(fmt::format("a credential has at most {} aliases", most_aliases));
  }

  SiteLogin login{.site = std::move(*site), .username = setting.username};
  for (const std::string& text : setting.aliases) {
    Result<BoundHost> alias = parse_own_site(text);
    if (!alias) return failure(alias.error());
    if (std::ranges::count(login.aliases, *alias) == 0) login.aliases.push_back(std::move(*alias));
  }

  const registry::SecretVersion* stored = stored_login(world, login);
  return stored != nullptr && setting.aliases.empty() ? stored->binding.login.value() : login;
}

api::LoginSetting setting_of(const SiteLogin& login) {
  api::LoginSetting setting{.site = secret::to_string(login.site), .username = login.username};
  for (const BoundHost& alias : login.aliases) {
    setting.aliases.push_back(secret::to_string(alias));
  }
  return setting;
}

}  // namespace tipstaff::capabilities
