// What an agent does in a browser, as the tool call that the gate judges.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "kernel/browser/message.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::browser {

inline constexpr std::string_view navigate_tool = "browser_navigate";
inline constexpr std::string_view click_tool = "browser_click";
inline constexpr std::string_view type_tool = "browser_type";
inline constexpr std::string_view press_tool = "browser_press";
inline constexpr std::string_view script_tool = "browser_script";
inline constexpr std::string_view read_tool = "browser_read";
inline constexpr std::string_view screenshot_tool = "browser_screenshot";
inline constexpr std::string_view fill_login_tool = "browser_fill_login";
inline constexpr std::string_view request_login_tool = "browser_request_login";

struct Intent {
  std::string_view tool;
  json::object arguments;
};

/// The hosts at which a login was filled in, or done by a person.
using LoginHosts = std::set<Host>;

/// Each tool brings a page's content. A URL can carry data away, so navigation is a sink, except
/// within a site that the person has agreed to log in to.
Traits traits_of(const Intent& intent, const LoginHosts& logins);

/// Of an http or https URL.
Result<Host> host_of(std::string_view url);

/// Whether an agent may open it: the web, a blank page, or a page that the URL itself holds.
Result<void> check_destination(std::string_view url);

}  // namespace tipstaff::browser
