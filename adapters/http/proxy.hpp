// The egress gate, as the daemon sees it. docs/network.md describes what clients see.
#pragma once

#include <filesystem>
#include <memory>

#include "actors/ports/egress.hpp"
#include "actors/runtime.hpp"
#include "adapters/net/loop.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::http {

struct ProxyOptions {
  /// The folder for the local CA, which is made on first use.
  std::filesystem::path keys;
  Limits limits;
};

/// It enforces the gate's verdicts and decides nothing. Destroy it before the runtime and the loop,
/// on the loop's thread or after the loop has stopped. That closes every connection.
class Proxy : public actors::Egress {
 public:
  static Result<std::unique_ptr<Proxy>> start(io::Loop& loop, actors::Runtime& runtime,
                                              ProxyOptions options);
};

}  // namespace tipstaff::http
