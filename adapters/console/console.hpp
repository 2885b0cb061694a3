// The console: where a person answers in a browser. docs/console.md describes it.
#pragma once

#include <cstdint>
#include <memory>

#include "actors/capabilities/services.hpp"
#include "adapters/console/options.hpp"
#include "adapters/net/loop.hpp"
#include "adapters/os/home.hpp"
#include "schemas/api.values.hpp"

namespace tipstaff::console {

/// It runs on the loop, which must outlive it, as must the services. Destroying it closes its
/// connections.
class Console {
 public:
  /// Listens on 127.0.0.1, and shields that port from the proxy.
  static Result<std::unique_ptr<Console>> start(io::Loop& loop, capabilities::Services& services,
                                                const os::Home& home,
                                                const ConsoleOptions& options);

  virtual ~Console() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;

  /// Whoever opens the link first is a person, so only the Person capability may ask for one.
  virtual api::ConsoleLink mint_link() = 0;
};

}  // namespace tipstaff::console
