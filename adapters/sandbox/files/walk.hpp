#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "adapters/os/beneath.hpp"

namespace tipstaff::sandbox {

enum class Onward : std::uint8_t { enter, pass, stop };

struct Walker {
  /// Gets each entry's path from the root, and the status of the folder that it is in.
  std::function<Onward(const std::string& path, const struct stat& entry,
                       const struct stat& folder)>
      visit;
  /// For a folder that cannot be listed.
  std::function<Onward(const std::string& path, const std::string& cause)> fail;
};

/// Goes through a tree by name, each folder before what is in it. It follows no link.
void walk(const os::Root& root, const Walker& walker);

/// Joins two paths, either of which may be ".".
std::string joined(const std::string& folder, const std::string& path);

}  // namespace tipstaff::sandbox
