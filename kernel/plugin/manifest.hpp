// A plugin's MANIFEST.json. docs/plugins.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"
#include "kernel/net/host.hpp"
#include "schemas/plugin.values.hpp"

namespace tipstaff::plugin {

constexpr std::string_view manifest_file = "MANIFEST.json";

/// What it may do with its caller's workspace.
enum class Filesystem : std::uint8_t { none, read, write };

struct Manifest {
  std::string name;
  std::string version;
  std::string description;
  /// A plain path inside the plugin.
  std::string main;
  std::vector<net::Endpoint> network;
  Filesystem filesystem = Filesystem::none;
  std::vector<SecretName> credentials;
  /// Each is named "PLUGIN.TOOL".
  std::vector<Tool> tools;
};

/// Every problem is one line, "MANIFEST.json: KEY: cause", or "MANIFEST.json:LINE: cause" for a
/// text that is not JSON.
Result<Manifest> parse_manifest(std::string_view text);

std::string_view word_for(Filesystem filesystem);

}  // namespace tipstaff::plugin
