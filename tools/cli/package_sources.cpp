#include "tools/cli/package_sources.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string>
#include <string_view>

#include "adapters/os/files.hpp"
#include "adapters/os/home.hpp"
#include "adapters/sandbox/environment.hpp"
#include "adapters/sandbox/process.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::cli {
namespace {

using Urls = std::vector<std::string>;

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The path in the variable, or else the one in the user's home.
std::filesystem::path settings_path(const char* variable, const char* in_home) {
  const std::filesystem::path named = variable_or_empty(variable);
  return named.is_absolute() ? named : os::user_home().value_or("/nonexistent") / in_home;
}

std::string settings_text(const std::filesystem::path& path) {
  return os::read_file(path, mebibyte).value_or("");
}

std::string path_outside_workspace() {
  const std::filesystem::path here = std::filesystem::current_path();
  const bool is_workspace = !sandbox::within(os::user_home().value_or("/"), here) && here != "/";

  std::string kept;
  std::istringstream folders{variable_or_empty("PATH")};
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.starts_with('/')) continue;
    if (is_workspace &&
        (sandbox::within(folder, here) || sandbox::within(sandbox::locate(folder).real, here)))
      continue;
    kept += (kept.empty() ? "" : ":") + folder;
  }
  return kept.empty() ? "/usr/bin:/bin" : kept;
}

/// What a tool prints. Nothing when it is missing, fails or hangs.
std::string ask_tool(const std::vector<std::string>& command) {
  std::vector<std::string> words{"/usr/bin/env",
                                 "--chdir=/",
                                 "PATH=" + path_outside_workspace(),
                                 "GOTOOLCHAIN=local",
                                 "npm_config_update_notifier=false",
                                 "/usr/bin/timeout",
                                 "--signal=KILL",
                                 "30"};
  words.insert(words.end(), command.begin(), command.end());

  std::vector<std::string> environment;
  for (const auto& [name, value] : sandbox::host_environment()) {
    if (!name.starts_with("TIPSTAFF_") && name != "PYTHONPATH") {
      environment.push_back(std::string{name}.append("=").append(value));
    }
  }

  const os::Fd nothing{::open("/dev/null", O_RDWR | O_CLOEXEC)};
  const auto output = sandbox::memory_file("");
  if (!nothing || !output) return "";

  const auto tool =
      sandbox::spawn(words, {nothing.get(), output->get(), nothing.get()}, environment);
  return tool && sandbox::wait_for(*tool) == 0 ? sandbox::memory_content(*output) : "";
}

Urls urls_in(std::string_view text) {
  Urls urls;
  for (std::size_t start = 0; (start = text.find("http", start)) != std::string_view::npos;) {
    const std::string_view url =
        text.substr(start, text.find_first_of(" \t\r\n\"'<>,|\\", start) - start);
    const bool is_url = url.starts_with("http://") || url.starts_with("https://");
    if (is_url) urls.emplace_back(url);
    start += is_url ? url.size() : 1;
  }
  return urls;
}

/// From the lines "KEY = VALUE" whose key is `key`, or ends so when `key` starts with "." or ":".
Urls urls_under(const std::string& settings, std::string_view key) {
  Urls urls;
  std::istringstream lines{settings};
  for (std::string line; std::getline(lines, line);) {
    std::string name = text::lower_case(line.substr(0, line.find('=')));
    std::erase_if(name, [](char c) { return c == ' ' || c == '\t' || c == '"'; });
    if (name.starts_with('#') || name.starts_with(';')) continue;

    const bool is_ending = key.starts_with('.') || key.starts_with(':');
    if (is_ending ? !name.ends_with(key) : name != key) continue;
    std::ranges::move(urls_in(line.substr(0, line.find(" #"))), std::back_inserter(urls));
  }
  return urls;
}

Urls first_only(Urls urls) {
  urls.resize(std::min<std::size_t>(urls.size(), 1));
  return urls;
}

class SourceList {
 public:
  /// Whether there were any.
  bool add(const char* tool, const Urls& urls, const char* variable = "") {
    for (const std::string& url : urls) {
      sources_.push_back({tool, url, variable});
    }
    return !urls.empty();
  }

  std::vector<policy::PackageSource> take() { return std::move(sources_); }

 private:
  std::vector<policy::PackageSource> sources_;
};

void add_npm(SourceList& list) {
  // npm itself hides a URL that has credentials, so its settings are read first, strongest first.
  const std::string settings = "registry=" + variable_or_empty("npm_config_registry") +
                               "\nregistry=" + variable_or_empty("NPM_CONFIG_REGISTRY") + "\n" +
                               settings_text(settings_path("NPM_CONFIG_USERCONFIG", ".npmrc")) +
                               "\n" + ask_tool({"npm", "config", "list"});

  if (!list.add("npm", first_only(urls_under(settings, "registry")), "NPM_CONFIG_REGISTRY")) {
    list.add("npm", urls_in(ask_tool({"npm", "config", "get", "registry"})));
  }
  list.add("npm", urls_under(settings, ":registry"));
}

void add_pip(SourceList& list) {
  const std::string settings = ask_tool({"python3", "-m", "pip", "config", "list"});
  const auto in_force = [&settings](const std::string& option) {
    for (const char* section : {":env:.", "install.", "global."}) {
      if (Urls urls = urls_under(settings, section + option); !urls.empty()) return urls;
    }
    return Urls{};
  };

  if (!list.add("pip", in_force("index-url"), "PIP_INDEX_URL")) {
    // No command prints the host from which the default index serves its files.
    list.add(
        "pip",
        urls_in(ask_tool({"python3", "-c",
                          "from pip._internal.models.index import PyPI as index\n"
                          "print(index.simple_url, 'https://' + index.file_storage_domain)"})));
  }
  list.add("pip", in_force("extra-index-url"), "PIP_EXTRA_INDEX_URL");
}

void add_uv(SourceList& list) {
  const std::string settings =
      settings_text(settings_path("XDG_CONFIG_HOME", ".config") / "uv/uv.toml");
  for (const char* variable : {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}) {
    list.add("uv", first_only(urls_in(variable_or_empty(variable))), variable);
  }
  list.add("uv", urls_under(settings, "index-url"));
  list.add("uv", urls_under(settings, "url"));
}

void add_cargo(SourceList& list) {
  const std::filesystem::path home = settings_path("CARGO_HOME", ".cargo");
  const std::string settings = settings_text(home / "config.toml") + settings_text(home / "config");
  const bool replaced = list.add("cargo", urls_under(settings, "registry"));
  list.add("cargo", urls_under(settings, "index"));

  // Cargo cannot be asked for its default, but keeps a folder "HOST-HASH" for each index that it
  // has used, with the place of that index's downloads.
  std::error_code absent;
  for (const auto& index : std::filesystem::directory_iterator{home / "registry/index", absent}) {
    const std::string config = settings_text(index.path() / "config.json");
    const std::size_t downloads = config.find("\"dl\"");
    if (downloads == std::string::npos) continue;

    const std::string name = index.path().filename();
    if (!replaced) list.add("cargo", {"https://" + name.substr(0, name.rfind('-'))});
    list.add("cargo", first_only(urls_in(config.substr(downloads))));
  }
}

void add_go(SourceList& list) {
  const std::string saved = settings_text(settings_path("XDG_CONFIG_HOME", ".config") / "go/env");
  if (!list.add("Go", urls_in(variable_or_empty("GOPROXY")), "GOPROXY") &&
      !list.add("Go", urls_under(saved, "goproxy"), "GOPROXY")) {
    list.add("Go", urls_in(ask_tool({"go", "env", "GOPROXY"})));
  }

  // "NAME", "NAME+KEY" or "NAME+KEY URL".
  const std::string checksums = ask_tool({"go", "env", "GOSUMDB"});
  const std::string name = checksums.substr(0, checksums.find_first_of("+ \n"));
  if (!list.add("Go", urls_in(checksums)) && !name.empty() && name != "off") {
    list.add("Go", {"https://" + name});
  }
}

void add_maven(SourceList& list) {
  const std::string settings = settings_text(settings_path("", ".m2/settings.xml"));
  for (std::size_t at = 0; (at = settings.find('<', at)) != std::string::npos; ++at) {
    const std::string_view rest = std::string_view{settings}.substr(at);
    if (rest.starts_with("<url>")) list.add("Maven", urls_in(rest.substr(0, rest.find("</"))));
    if (rest.starts_with("<!--")) at += std::min(rest.find("-->"), rest.size());
  }
}

}  // namespace

std::vector<policy::PackageSource> find_package_sources() {
  SourceList list;
  add_npm(list);
  add_pip(list);
  add_uv(list);
  add_cargo(list);
  add_go(list);
  add_maven(list);
  list.add("gem", urls_in(ask_tool({"gem", "sources"})));
  return list.take();
}

}  // namespace tipstaff::cli
