#include "tools/cli/chromium.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <array>
#include <sstream>

#include <boost/json/serialize.hpp>

#include "adapters/os/files.hpp"
#include "adapters/os/spawn.hpp"
#include "adapters/sandbox/bubblewrap.hpp"
#include "adapters/sandbox/environment.hpp"
#include "kernel/browser/message.hpp"
#include "tools/daemon/settings.hpp"

namespace tipstaff::cli {
namespace {

namespace json = boost::json;

constexpr std::string_view profile_folder = "/tmp/profile";
constexpr int start_patience_ms = 60'000;

/// Chromium refuses this port itself, so what is sent there never comes to the gate.
constexpr std::string_view nowhere = "http://127.0.0.1:1";

// Besides the calls to Google, which a person would be asked about, these turn off the pages of
// Chromium's own that it opens unasked.
constexpr std::array unwanted_features{"AimEnabled",
                                       "AimServerEligibilityEnabled",
                                       "AutofillServerCommunication",
                                       "BackForwardCache",
                                       "HttpsUpgrades",
                                       "InitialWebUI",
                                       "MediaRouter",
                                       "NetworkTimeServiceQuerying",
                                       "OptimizationHints",
                                       "PaintHolding",
                                       "PreconnectToSearch",
                                       "Translate",
                                       "WebUIOmniboxAimPopup",
                                       "WebUIOmniboxPopup"};

/// Each certificate, as the base64 between its two marker lines.
void add_certificates(json::array& certificates, const std::string& pem) {
  std::istringstream lines{pem};
  std::string encoded;
  for (std::string word; lines >> word;) {
    if (word == "-----END") certificates.emplace_back(encoded);
    if (word.find('-') == std::string::npos) {
      encoded += word;
    } else {
      encoded.clear();
    }
  }
}

/// Chromium reads no CA file, but takes here what a company's policy would give it.
std::string preferences_for(const api::Launched& launched) {
  json::array authorities;
  add_certificates(authorities, launched.authority);
  for (const Authority& authority : launched.policy.authorities) {
    add_certificates(authorities, authority.pem);
  }

  constexpr int never = 2;
  constexpr int all_downloads = 3;
  json::object preferences{{"download_restrictions", all_downloads},
                           {"credentials_enable_service", false}};
  const auto set = [&](const char* group, const char* name, json::value value) {
    preferences.emplace(group, json::object{}).first->value().as_object()[name] = std::move(value);
  };
  set("certificates", "ca_certificates", std::move(authorities));
  set("ssl", "error_override_allowed", false);
  set("policy", "url_blocklist", json::array(1, "file://*"));
  set("net", "network_prediction_options", never);
  set("alternate_error_pages", "enabled", false);
  set("autofill", "credit_card_enabled", false);
  set("autofill", "profile_enabled", false);
  set("browser", "enable_spellchecking", false);
  set("safebrowsing", "enabled", false);
  set("search", "suggest_enabled", false);
  set("signin", "allowed", false);
  set("signin", "allowed_on_next_startup", false);
  return json::serialize(preferences);
}

}  // namespace

Result<sandbox::Path> find_chromium(const os::Home& home) {
  const auto settings = daemon::load_settings(home);
  if (!settings) return failure(settings.error());
  if (sandbox::Path named = settings->chromium; !named.empty()) {
    if (named.is_absolute() && os::is_program(named)) return named;
    return failure(fmt::format("{}: browser.program is not the absolute path of a program: {}",
                               home.settings().string(), named.string()));
  }

  for (const char* name : {"chromium", "chromium-browser", "google-chrome", "chrome"}) {
    if (auto program = os::find_on_path(name)) return std::move(*program);
  }
  return failure(
      fmt::format("no Chromium is on $PATH. Install the package chromium, or set `program` under "
                  "[browser] in {}",
                  home.settings().string()));
}

Result<sandbox::Sandbox> open_chromium_sandbox(const sandbox::Path& program, const os::Home& home,
                                               const api::Launched& launched) {
  // A sandbox must have a workspace. This one is gone from the host before the browser starts.
  std::string workspace = "/tmp/tipstaff-browser-XXXXXX";
  if (::mkdtemp(workspace.data()) == nullptr) return os::system_failure("making a folder in /tmp");

  // A Chromium that was unpacked somewhere needs the files beside it.
  const sandbox::Path folder = sandbox::locate(program).real.parent_path();
  const bool unpacked = sandbox::locate(folder / "resources.pak").shape == sandbox::Shape::file;
  sandbox::Spec spec{.workspace = workspace, .read = {program}, .own = home.root};
  if (unpacked) spec.read.push_back(folder);
  spec.files[sandbox::Path{profile_folder} / "Default/Preferences"] = preferences_for(launched);
  spec.authority = launched.authority;

  auto opened = sandbox::open_bubblewrap(spec);
  ::rmdir(workspace.c_str());
  return opened;
}

sandbox::Invocation chromium_invocation(const sandbox::Path& program, int pipe, int output) {
  // Chromium wants its pipe as descriptors 3 and 4.
  std::vector<std::string> arguments{
      "/bin/sh", "-c", R"(exec "$@" 3<&0 4>&0 </dev/null)", "sh", program, "--headless",
      "--remote-debugging-pipe", fmt::format("--user-data-dir={}", profile_folder),
      fmt::format("--proxy-server=127.0.0.1:{}", sandbox::proxy_port),
      // Otherwise localhost would be the sandbox's own, where the session's door is.
      "--proxy-bypass-list=<-loopback>",
      // Its own sandbox needs namespaces, which nothing in this one may make.
      "--no-sandbox", "--window-size=1280,900", "--log-level=2", "--no-first-run",
      "--password-store=basic", "--disable-gpu", "--disable-background-networking",
      "--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
      "--disable-renderer-backgrounding", "--disable-breakpad", "--disable-component-update",
      "--disable-component-extensions-with-background-pages", "--disable-default-apps",
      "--disable-extensions", "--disable-field-trial-config", "--disable-popup-blocking",
      "--disable-sync", fmt::format("--disable-features={}", fmt::join(unwanted_features, ",")),
      fmt::format("--gaia-url={}", nowhere), fmt::format("--gcm-checkin-url={}", nowhere),
      fmt::format("--component-updater=url-source={}", nowhere), "about:blank"};

  sandbox::Environment environment = sandbox::image_environment(sandbox::host_environment(), {});
  environment["PATH"] = "/usr/local/bin:/usr/bin:/bin";
  return {.arguments = std::move(arguments),
          .environment = std::move(environment),
          .folder = "/tmp",
          .streams = {pipe, output, output}};
}

Result<std::string> greet_chromium(const os::Fd& pipe) {
  const std::string greeting = std::string{R"({"id":0,"method":"Browser.getVersion"})"} + '\0';
  if (!os::write_all(pipe.get(), "Chromium's pipe", greeting)) return failure("it ended at once");

  std::string reply;
  for (char byte = ' '; byte != '\0'; reply += byte) {
    pollfd readable{.fd = pipe.get(), .events = POLLIN};
    if (::poll(&readable, 1, start_patience_ms) <= 0)
      return failure("it did not answer in a minute");
    if (::read(pipe.get(), &byte, 1) <= 0) return failure("it ended at once");
  }
  reply.pop_back();
  return browser::parse_message(reply).map([](const browser::CdpMessage& message) {
    return std::string{browser::text_at(browser::object_at(message.body, "result"), "product")};
  });
}

}  // namespace tipstaff::cli
