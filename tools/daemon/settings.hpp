// The daemon's settings.toml. docs/settings.md describes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "adapters/console/options.hpp"
#include "adapters/http/parent.hpp"
#include "adapters/os/home.hpp"
#include "adapters/prax/options.hpp"
#include "adapters/store/retention.hpp"
#include "kernel/base/limits.hpp"
#include "kernel/content/classifier.hpp"

namespace tipstaff::daemon {

/// All on 127.0.0.1. Zero takes a free one.
struct Ports {
  std::uint16_t api = 0;
  std::uint16_t proxy = 0;
  /// Empty while metrics are off. Never zero, because a scraper has to know it.
  std::optional<std::uint16_t> metrics;
};

struct DockerSettings {
  /// Empty for $DOCKER_HOST's, or else Docker's default.
  std::string socket;
  /// How many containers wait for a session's next sandbox of the same kind.
  unsigned warm = 1;
  /// `tipstaff run` has as many too.
  bool warm_runs = false;
};

struct Settings {
  bool strict_durability = false;
  /// A program and its first arguments. Empty for none.
  std::vector<std::string> notify;
  /// What `tipstaff browser` runs. Empty for the one on $PATH.
  std::string chromium;
  Ports ports;
  Limits limits;
  store::Retention retention;
  /// Empty while it is off.
  std::optional<content::ScreenSettings> injection_screen;
  DockerSettings docker;
  std::optional<http::ParentProxy> parent;
  /// There is no [parent] table.
  bool parent_from_environment = true;
  console::ConsoleOptions console;
  /// Empty while there is no [http] table.
  std::optional<prax::ListenerOptions> http;
};

/// The defaults when there is no file. Every problem is one line, "FILE:LINE: cause".
Result<Settings> load_settings(const os::Home& home);

}  // namespace tipstaff::daemon
