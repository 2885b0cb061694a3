#include "adapters/sandbox/spec.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tipstaff::sandbox {

std::vector<GateListener> gate_listeners(const std::set<std::uint16_t>& ports) {
  std::vector<GateListener> listeners{{"udp", fmt::format("127.0.0.1:{}", dns_port)}};
  for (const std::uint16_t port : own_ports) {
    listeners.push_back({"tcp", fmt::format("127.0.0.1:{}", port)});
  }
  for (const std::uint16_t port : ports) {
    // Each name gets an address of its own in 127/8.
    if (std::ranges::count(own_ports, port) != 0) continue;
    listeners.push_back({"tcp", fmt::format("0.0.0.0:{}", port)});
  }
  return listeners;
}

}  // namespace tipstaff::sandbox
