#include "adapters/sandbox/host_ports.hpp"

#include <sstream>
#include <string>

#include "adapters/os/files.hpp"

namespace tipstaff::sandbox {

std::set<std::uint16_t> listening_ports() {
  constexpr std::string_view listening = "0A";

  std::set<std::uint16_t> ports;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::istringstream rows{os::read_file(table).value_or("")};
    for (std::string slot, local, remote, state, rest;
         std::getline(rows >> slot >> local >> remote >> state, rest);) {
      if (state != listening) continue;
      ports.insert(std::stoul(local.substr(local.find(':') + 1), nullptr, 16));
    }
  }
  return ports;
}

}  // namespace tipstaff::sandbox
