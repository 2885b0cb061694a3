#include "adapters/sandbox/environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "adapters/sandbox/trust.hpp"

namespace tipstaff::sandbox {
namespace {

bool describes_terminal(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"COLORTERM", "LANG", "LANGUAGE", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES",
       "LC_MONETARY", "LC_NUMERIC", "LC_TIME", "NO_COLOR", "TERM", "TZ"});
  return std::ranges::find(names, name) != names.end();
}

bool describes_host(std::string_view name) {
  constexpr auto names =
      std::to_array<std::string_view>({"LOGNAME", "PATH", "SHELL", "USER",
                                       // Which toolchain to use.
                                       "GOROOT", "JAVA_HOME", "PYENV_ROOT", "PYENV_VERSION",
                                       "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "VIRTUAL_ENV"});
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Environment host_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

Environment image_environment(const Environment& host, const std::vector<std::string>& passed) {
  Environment variables = trust_variables();
  for (const char* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"}) {
    variables[name] = fmt::format("http://127.0.0.1:{}", proxy_port);
  }
  // Localhost is the sandbox's own. An allowed server on the host has a listener in its place.
  variables["no_proxy"] = variables["NO_PROXY"] = "localhost,127.0.0.1,::1";
  variables["GIT_CONFIG_SYSTEM"] = Path{provided_folder} / "gitconfig";

  // What is already set stays: the host's own proxy is out of reach, and may hold a password.
  for (const auto& [name, value] : host) {
    const bool wanted = describes_terminal(name) || std::ranges::find(passed, name) != passed.end();
    if (wanted && !name.starts_with("TIPSTAFF_")) variables.emplace(name, value);
  }
  return variables;
}

Environment clean_environment(const Environment& host, const std::vector<std::string>& passed) {
  Environment variables = image_environment(host, passed);
  for (const auto& [name, value] : host) {
    if (describes_host(name)) variables.emplace(name, value);
  }
  variables.emplace("PATH", "/usr/local/bin:/usr/bin:/bin");
  return variables;
}

}  // namespace tipstaff::sandbox
