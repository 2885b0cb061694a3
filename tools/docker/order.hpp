// What a launcher asks of `tipstaff-docker`: NUL-terminated words, in steps.
//
//   image NAME                     user UID GID           limits MEMORY CPUS PIDS
//   read|write SOURCE AT IDENTITY  scratch|cover AT       file AT LENGTH CONTENT
//   tcp|udp ADDRESS:PORT           mark TEXT, which only tells orders apart
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/docker/container.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff::keeper {

struct Order {
  /// It lacks the command, and the mounts of the files.
  docker::Container container;
  std::map<std::string, std::string> files;
  /// Steps for `tipstaff-init contain`.
  std::vector<std::string> checks;
  std::vector<std::string> listeners;
};

Result<Order> parse_order(std::string_view text);

}  // namespace tipstaff::keeper
