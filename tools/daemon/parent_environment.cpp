#include "tools/daemon/parent_environment.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace tipstaff::daemon {
namespace {

std::string_view first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

}  // namespace

std::optional<http::ParentProxy> parent_from_environment() {
  const std::string_view url =
      first_variable({"https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"});

  // An agent that starts the daemon may have the gate itself as its proxy.
  if (url.empty() || url.find(":tipstaff_") != std::string_view::npos) return std::nullopt;

  Result<http::ParentProxy> parent = http::parse_parent(url);
  if (!parent) {
    spdlog::warn("the proxy in the environment is not used: {}", parent.error());
    return std::nullopt;
  }

  for (std::string_view rest = first_variable({"no_proxy", "NO_PROXY"}); !rest.empty();) {
    const std::string_view pattern = rest.substr(0, rest.find_first_of(", "));
    rest.remove_prefix(std::min(pattern.size() + 1, rest.size()));
    if (pattern.empty()) continue;

    const Result<void> exempted = parent->exempt(pattern);
    if (!exempted) spdlog::warn("a part of no_proxy is not used: {}", exempted.error());
  }
  return std::move(*parent);
}

}  // namespace tipstaff::daemon
