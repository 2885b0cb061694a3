// Site credentials: which pages and hosts may be given one. Nothing here sees a password.
//
// A credential is a secret whose binding has a `login`. No policy can list its name, so it has no
// lasting placeholder, and leaves only on a ticket (tickets.hpp).
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::secret {

/// "example.com", with an optional port. The names below it belong to it too.
Result<BoundHost> parse_site(std::string_view text);

Result<void> check_username(std::string_view username);

SecretName name_of(const SiteLogin& login);
SecretBinding binding_for(const SiteLogin& login);

/// Whether the host is the login's site, an alias, or below one of them. `domain` is the host's
/// registrable domain: a site that is wider than that lies across a public suffix.
bool serves(const SiteLogin& login, const Host& host, std::uint16_t port, const Host& domain);

/// Why the use of a login is not allowed.
std::optional<std::string_view> reason_to_withhold_login(const SecretUse& use);

}  // namespace tipstaff::secret
