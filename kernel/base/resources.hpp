#pragma once

#include <cstdint>

namespace tipstaff {

/// What all the processes of one sandbox may use together. A policy's [sandbox] can change each.
struct Resources {
  std::uint64_t memory = std::uint64_t{4} << 30;
  std::uint32_t cpus = 4;
  /// Threads count too.
  std::uint32_t pids = 2048;

  bool operator==(const Resources&) const = default;
};

}  // namespace tipstaff
