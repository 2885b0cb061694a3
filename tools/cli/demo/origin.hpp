#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "adapters/os/fd.hpp"

namespace tipstaff::cli::demo {

/// Stands in for the internet: a loopback HTTP server that notes what reaches it.
class Origin {
 public:
  explicit Origin(os::Fd listener);
  Origin(const Origin&) = delete;
  Origin& operator=(const Origin&) = delete;
  ~Origin();

  [[nodiscard]] std::uint16_t port() const;

  /// Each request so far, as "GET /path".
  [[nodiscard]] std::vector<std::string> requests() const;

 private:
  void answer(const os::Fd& client);

  os::Fd listener_;
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

}  // namespace tipstaff::cli::demo
