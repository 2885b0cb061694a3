// Site credentials, as the browser guard uses them. Nothing here can reach a password.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/capabilities/services.hpp"

namespace tipstaff::capabilities {

std::vector<SiteLogin> site_logins(const World& world);

/// Whether a frame at that URL may be given the login; if not, why.
Result<void> check_frame(const SiteLogin& login, std::string_view url);

/// What to type into the password input named `field`, once `fill` has been allowed. The proxy
/// swaps it once, in a request of the browser's `session`.
Result<std::string> mint_password_placeholder(Services& services, const SessionId& session,
                                              const SiteLogin& login, std::string field,
                                              const AttemptId& fill);

/// The login that a person's setting describes, with the aliases that `world` has for it when the
/// setting gives none.
Result<SiteLogin> login_from(const api::LoginSetting& setting, const World& world);

api::LoginSetting setting_of(const SiteLogin& login);

}  // namespace tipstaff::capabilities
