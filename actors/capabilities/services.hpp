// What the capabilities work with. Everything in this folder is called on the loop's thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "actors/capabilities/person_lock.hpp"
#include "actors/ports/egress.hpp"
#include "actors/ports/files.hpp"
#include "actors/ports/vault.hpp"
#include "actors/runtime.hpp"
#include "kernel/base/limits.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::actors {
class Browsers;
}

namespace tipstaff::actors {
class Archive;
class Classifier;
class PluginStore;
}  // namespace tipstaff::actors

namespace tipstaff::capabilities {

class PrivateFiles;

/// What `status` says about the process.
struct DaemonFacts {
  std::uint32_t pid = 0;
  Instant started;
  std::uint16_t api_port = 0;
  std::uint16_t proxy_port = 0;
  std::uint16_t console_port = 0;
  std::uint16_t http_port = 0;
};

class Background;
struct Hosting;

/// It must outlive every capability.
struct Services {
  actors::Runtime& runtime;
  actors::Egress& egress;
  PersonLock& person_lock;
  actors::Vault& vault;
  Limits limits;
  DaemonFacts daemon;
  /// Begins a clean stop of the daemon.
  std::function<void()> stop;
  /// Deletes what is kept for an agent outside the log, once it has been removed.
  std::function<void(const AgentName&)> forget;
  std::function<api::ConsoleLink()> console_link;
  actors::FileSystem* files = nullptr;
  PrivateFiles* private_files = nullptr;
  actors::Browsers* browsers = nullptr;
  Hosting* hosting = nullptr;
  /// Null while the injection screen is off.
  actors::Classifier* classifier = nullptr;
  actors::PluginStore* plugins = nullptr;
  /// Null for a log that has none.
  actors::Archive* archive = nullptr;

  /// How many capabilities are held for each exec. It is detached when the last is dropped.
  std::map<AttemptId, std::size_t> launchers;
  /// The same for each session. A delegate is then closed, and any other may be when room is short.
  std::map<SessionId, std::size_t> holders;
  /// Of the tool calls in open questions, by digest, since each takes a read from the disk.
  std::map<Digest, std::string> summaries;
  /// How many each agent has under way.
  std::map<AgentName, std::size_t> plugin_calls;
  /// See `background_of`.
  std::shared_ptr<Background> background;
};

/// Makes a capability that any thread may drop: it is destroyed later, on the loop.
template <class Capability, class... Arguments>
std::shared_ptr<Capability> share(Services& services, Arguments&&... arguments) {
  const auto retire = [&loop = services.runtime.loop()](Capability* capability) {
    loop.post([capability] { delete capability; });
  };
  return {new Capability{std::forward<Arguments>(arguments)...}, retire};
}

}  // namespace tipstaff::capabilities
