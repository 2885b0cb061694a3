// What the daemon takes of its host.
#pragma once

#include <cstdint>
#include <filesystem>

#include "adapters/metrics/exposition.hpp"

namespace tipstaff::metrics {

/// Under the names that Prometheus's own clients use. What the host does not tell is left out.
void expose_process(Exposition& out);

struct DiskUse {
  std::uintmax_t used = 0;
  std::uintmax_t free = 0;
};

/// Of the files below `folder`, and of its file system. It waits for the disk.
DiskUse measure_disk(const std::filesystem::path& folder);

}  // namespace tipstaff::metrics
