// The egress gate, as the daemon sees it. docs/network.md describes what clients see.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "actors/ports/egress.hpp"
#include "actors/runtime.hpp"
#include "adapters/http/parent.hpp"
#include "adapters/net/loop.hpp"
#include "kernel/base/limits.hpp"

namespace tipstaff::http {

class Filter;
struct Passage;

/// Returns null for traffic that the filter has no interest in, which then costs nothing. It is
/// called before the verdict, and must have no effect. See filter.hpp.
using FilterMaker = std::function<std::unique_ptr<Filter>(const Passage&)>;

struct ProxyOptions {
  /// The folder for the local CA, which is made on first use.
  std::filesystem::path keys;
  Limits limits;
  /// On 127.0.0.1, for agents' own processes. Zero takes a free one.
  std::uint16_t port = 0;
  std::optional<ParentProxy> parent;
  /// From the nearest to the client to the nearest to the origin.
  std::vector<FilterMaker> filters;
};

/// It enforces the gate's verdicts and decides nothing. Destroy it before the runtime and the loop,
/// on the loop's thread or after the loop has stopped. That closes every connection.
class Proxy : public actors::Egress {
 public:
  static Result<std::unique_ptr<Proxy>> start(io::Loop& loop, actors::Runtime& runtime,
                                              ProxyOptions options);

  /// Where an agent's own process reaches the gate, with its token.
  [[nodiscard]] virtual std::uint16_t port() const = 0;

  /// How many connections from clients are open.
  [[nodiscard]] virtual std::size_t connections() const = 0;
};

}  // namespace tipstaff::http
