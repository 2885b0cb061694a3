// The HTTP listener for harnesses: Tipstaff's own JSON routes, and Prax's where they are set up.
// docs/openapi.yaml describes every route.
#pragma once

#include <cstdint>
#include <memory>

#include "actors/capabilities/services.hpp"
#include "adapters/net/loop.hpp"
#include "adapters/prax/options.hpp"

namespace tipstaff::prax {

/// It runs on the loop, which must outlive it, as must the services. Destroy it while the runtime
/// still takes inputs, because that closes the sessions which it opened.
class Listener {
 public:
  /// Listens on 127.0.0.1, and shields that port from the proxy.
  static Result<std::unique_ptr<Listener>> start(io::Loop& loop, capabilities::Services& services,
                                                 ListenerOptions options);

  virtual ~Listener() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;
};

}  // namespace tipstaff::prax
