// What a sandbox is asked to be, whichever provider makes it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapters/sandbox/place.hpp"
#include "kernel/base/resources.hpp"

namespace tipstaff::sandbox {

// The daemon's ports on the sandbox's own 127.0.0.1.
constexpr std::uint16_t proxy_port = 3128;
constexpr std::uint16_t session_port = 3129;
constexpr std::uint16_t dns_port = 53;
inline constexpr std::array own_ports{proxy_port, session_port, dns_port};

using Environment = std::map<std::string, std::string>;

/// A socket that `tipstaff-init` makes for the gate.
struct GateListener {
  std::string protocol;
  std::string endpoint;
};

/// The gate's own, and one on every address for each of `ports`.
std::vector<GateListener> gate_listeners(const std::set<std::uint16_t>& ports);

struct DockerOptions {
  /// The engine's. Empty for the usual one.
  Path socket;
  /// How many containers to keep ready for the next sandboxes with the same spec.
  unsigned warm = 0;
  /// Where a pull's progress is written, a line at a time.
  std::optional<int> progress;
  /// Becomes readable when the sandbox is no longer wanted, which ends a pull.
  std::optional<int> cancellation;

  bool operator==(const DockerOptions&) const = default;
};

struct SlowFacts;

/// All paths are absolute, and may lead through symbolic links.
struct Spec {
  Path workspace;
  /// Beyond the system folders and the workspace. One that does not exist is left out.
  std::vector<Path> read;
  std::vector<Path> write;
  /// Stay read-only, and where they are, inside any writable folder.
  std::vector<Path> frozen;
  /// Stay invisible inside a system folder, and supply no toolchain.
  std::vector<Path> withheld;
  /// Tipstaff's own folder, which stays invisible inside any shared one.
  Path own;
  /// The host's folder that is kept as the sandbox's home. Empty for a home in memory.
  Path home;
  /// Read-only files for the sandbox alone, by path.
  std::map<Path, std::string> files;
  /// The certificates to trust beside the host's roots, as PEM.
  std::string authority;
  /// Where the gate also accepts clients that ignore the proxy variables.
  std::set<std::uint16_t> ports;
  /// The caller's variables, which tell where its toolchains are. They are not passed on.
  Environment host;
  /// Shared folders that the sandbox sees at another path than the host's, such as /workspace.
  Moves moved;
  /// Folders inside `own` that may be shared all the same.
  std::vector<Path> lent;
  /// For a provider that uses one.
  std::string image;
  Resources limits;
  DockerOptions docker;
  /// "AGENT/EXEC". After a crash, what became of the sandbox is recorded for that exec.
  std::string label;
  /// Set by `begin_survey`, and good for one sandbox.
  std::shared_ptr<SlowFacts> slow_facts;

  bool operator==(const Spec&) const = default;
};

}  // namespace tipstaff::sandbox
