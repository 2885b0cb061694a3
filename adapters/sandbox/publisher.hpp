// Lets programs on the host reach servers inside a sandbox.
#pragma once

#include <cstdint>
#include <thread>
#include <vector>

#include "adapters/sandbox/sandbox.hpp"

namespace tipstaff::sandbox {

/// Listens on the host's 127.0.0.1, and copies bytes to the same port inside. The sandbox never
/// holds a socket of the host's network, which it could connect to somewhere else.
class Publisher {
 public:
  struct Port {
    std::uint16_t number = 0;
    os::Fd listener;
  };

  /// Fails, naming the port, when one is taken.
  static Result<std::vector<Port>> listen(const std::vector<std::uint16_t>& numbers);

  /// The sandbox must outlive it.
  Publisher(std::vector<Port> ports, const Sandbox& sandbox);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  ~Publisher();

 private:
  void serve(const Sandbox& sandbox);

  std::vector<Port> ports_;
  os::Fd stop_;
  std::thread thread_;
};

}  // namespace tipstaff::sandbox
