// The listener for /metrics and /healthz. docs/monitoring.md describes both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "actors/capabilities/services.hpp"
#include "adapters/metrics/timed_log.hpp"
#include "adapters/net/loop.hpp"

namespace tipstaff::metrics {

struct MonitorOptions {
  std::uint16_t port = 0;
  std::filesystem::path log_folder;
  /// How many the proxy has open.
  std::function<std::size_t()> connections;
};

/// It counts records as they are released, and does all else only when it is asked. The loop, the
/// services and the times must outlive it.
class Monitor {
 public:
  /// Listens on 127.0.0.1, and shields that port from the proxy.
  static Result<std::unique_ptr<Monitor>> start(io::Loop& loop, capabilities::Services& services,
                                                const SyncTimes& syncs, MonitorOptions options);

  virtual ~Monitor() = default;
};

}  // namespace tipstaff::metrics
