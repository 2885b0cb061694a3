// The daemon's parts, wired together.
#pragma once

#include <memory>

#include "actors/capabilities/hosting.hpp"
#include "actors/capabilities/private_files.hpp"
#include "actors/capabilities/services.hpp"
#include "actors/ports/classifier.hpp"
#include "actors/ports/plugins.hpp"
#include "adapters/browser/browsers.hpp"
#include "adapters/console/console.hpp"
#include "adapters/http/proxy.hpp"
#include "adapters/metrics/monitor.hpp"
#include "adapters/net/loop.hpp"
#include "adapters/prax/listener.hpp"
#include "adapters/rpc/server.hpp"
#include "tools/daemon/installer.hpp"
#include "tools/daemon/notifier.hpp"
#include "tools/daemon/orphans.hpp"
#include "tools/daemon/rerunner.hpp"
#include "tools/daemon/settings.hpp"

namespace tipstaff::daemon {

class Daemon {
 public:
  Daemon(os::Home home, Settings settings);

  /// Recovers from the log and starts listening. The caller holds the home's lock.
  Result<void> start();

  /// Serves until a signal or a person stops it. The log has been synced when it returns.
  void run();

 private:
  Result<void> start_actors();
  Result<void> start_proxy();
  Result<void> start_services();
  void start_hosting();
  Result<void> start_console();
  Result<void> start_http();
  Result<void> start_monitor();
  Result<void> start_api();
  void stop();

  os::Home home_;
  Settings settings_;
  bool stopping_ = false;

  // Each part uses those above it.
  io::Loop loop_;
  actors::Subscription signals_;
  metrics::SyncTimes sync_times_;
  std::unique_ptr<actors::Log> log_;
  actors::Archive* archive_ = nullptr;
  std::unique_ptr<actors::Runtime> runtime_;
  std::unique_ptr<actors::ReadableVault> vault_;
  std::unique_ptr<http::Proxy> proxy_;
  std::unique_ptr<capabilities::PersonLock> person_lock_;
  std::unique_ptr<actors::Sandboxes> sandboxes_;
  std::unique_ptr<capabilities::Hosting> hosting_;
  std::unique_ptr<actors::Classifier> classifier_;
  std::unique_ptr<actors::PluginStore> plugins_;
  std::unique_ptr<actors::FileSystem> files_;
  std::unique_ptr<capabilities::PrivateFiles> private_files_;
  std::unique_ptr<capabilities::Services> services_;
  std::unique_ptr<actors::Browsers> browsers_;
  std::unique_ptr<Children> children_;
  std::unique_ptr<Notifier> notifier_;
  std::unique_ptr<Orphans> orphans_;
  std::unique_ptr<Rerunner> rerunner_;
  std::unique_ptr<Installer> installer_;
  std::unique_ptr<console::Console> console_;
  std::unique_ptr<prax::Listener> http_;
  std::unique_ptr<metrics::Monitor> monitor_;
  std::unique_ptr<rpc::Server> api_;
};

}  // namespace tipstaff::daemon
