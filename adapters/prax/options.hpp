// The [http] table of the daemon's settings. docs/http.md and docs/prax.md describe it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "kernel/text/toml.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::prax {

struct Provider {
  /// Its path has no final slash.
  Request base;
  SecretName secret;
  /// The key goes in X-Api-Key, and not in Authorization.
  bool api_key_field = false;
};

struct PraxOptions {
  /// The one agent whose tokens Prax's routes take.
  AgentName agent;
  /// For its commands. Empty for bubblewrap.
  std::string image;
  /// Where TeamWork's other routes are.
  std::optional<Request> teamwork;
  std::map<std::string, Provider, std::less<>> providers;
};

struct ListenerOptions {
  /// On 127.0.0.1. Zero takes a free one.
  std::uint16_t port = 0;
  std::optional<PraxOptions> prax;
};

ListenerOptions read_listener_options(text::Table& table);

}  // namespace tipstaff::prax
