// The two ways to log in without the agent learning a password. Each is a floor.
#pragma once

#include "adapters/browser/page.hpp"
#include "schemas/browser.values.hpp"

namespace tipstaff::cdp {

/// Fills in a stored credential's username, and a placeholder for its password.
io::Task<Answer<browser::Deed>> fill_login(Page& page, Caller caller, browser::Login wanted);

/// Has the person log in, in a tab to which no driver is attached. It ends with their turn.
io::Task<Answer<browser::Deed>> request_login(Page& page, Caller caller);

inline constexpr std::string_view no_login_page = "open the site's login page first, over HTTPS";

/// Gives the person that URL in a tab that no driver sees. After the hand-back it reloads the page,
/// which is then logged in.
io::Task<Answer<void>> let_person_log_in(Page& page, std::string url);

}  // namespace tipstaff::cdp
