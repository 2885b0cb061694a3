// What a sandbox is asked to be, whichever provider makes it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "adapters/sandbox/place.hpp"

namespace tipstaff::sandbox {

/// The gate's proxy port, on the sandbox's own 127.0.0.1.
constexpr std::uint16_t proxy_port = 3128;

using Environment = std::map<std::string, std::string>;

/// All paths are absolute, and may lead through symbolic links.
struct Spec {
  Path workspace;
  /// Beyond the system folders and the workspace. One that does not exist is left out.
  std::vector<Path> read;
  std::vector<Path> write;
  /// Stay read-only, and where they are, inside any writable folder.
  std::vector<Path> frozen;
  /// Tipstaff's own folder, which stays invisible inside any shared one.
  Path own;
  /// The gate's certificate, as PEM.
  std::string authority;
};

}  // namespace tipstaff::sandbox
