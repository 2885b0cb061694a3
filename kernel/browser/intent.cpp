#include "kernel/browser/intent.hpp"

#include <fmt/core.h>

#include "kernel/net/request.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::browser {
namespace {

bool is_blank_page(std::string_view url) {
  return url.substr(0, url.find_first_of("?#")) == "about:blank";
}

}  // namespace

Traits traits_of(const Intent& intent, const LoginHosts& logins) {
  Traits traits{.reads_untrusted = true,
                .floor = intent.tool == fill_login_tool || intent.tool == request_login_tool};

  const std::string_view url = text_at(intent.arguments, "url");
  if (intent.tool != navigate_tool || url.empty()) return traits;
  if (is_blank_page(url)) return {};

  const Result<Host> host = host_of(url);
  traits.sink = !host || !logins.contains(*host);
  return traits;
}

Result<Host> host_of(std::string_view url) {
  // A browser ends the authority at a backslash too, and takes more in a path than a request may.
  const std::size_t authority = url.find("://");
  if (authority != url.find(':') || authority == std::string_view::npos)
    return failure("it is not a web address");
  return net::parse_url("GET", url.substr(0, url.find_first_of("/\\?#", authority + 3)))
      .map([](const Request& request) { return request.host; });
}

Result<void> check_destination(std::string_view url) {
  const std::string start = text::lower_case(url.substr(0, 8));
  if (start.starts_with("http://") || start.starts_with("https://") || start.starts_with("data:") ||
      is_blank_page(url)) {
    return {};
  }
  return failure(fmt::format(
      "{} is not on the web: a page is http://, https://, data: or about:blank", text::quote(url)));
}

}  // namespace tipstaff::browser
