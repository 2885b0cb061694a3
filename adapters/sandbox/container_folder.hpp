// What a home holds for its containers.
//
//   containers/NAME/          locked by the container's keeper and its launcher, while either lives
//   containers/NAME/engine    the path of the engine's socket
//   containers/NAME/owner     `Spec::label`, once a launcher has taken the container
//   containers/NAME/provided  what the container sees as /run/tipstaff
//   spares/KEY.N              a socket, at which a warm container waits for its one launcher
//
// A keeper tells its launcher `ready`, with the container's channel and its locked folder. When the
// container ends it says `exited`, or `over_limit` if that was for lack of memory. When the
// launcher says `exited` or hangs up, it removes the container, and then hangs up itself.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string_view>

#include "adapters/os/fd.hpp"
#include "adapters/sandbox/place.hpp"

namespace tipstaff::sandbox {

constexpr const char* containers_folder = "containers";
constexpr const char* spares_folder = "spares";
constexpr const char* engine_file = "engine";
constexpr const char* owner_file = "owner";

/// The address of a socket in an open folder, whose own path may be too long for one.
inline sockaddr_un socket_in(const os::Fd& folder, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const Path path = Path{"/proc/self/fd"} / std::to_string(folder.get()) / name;
  path.native().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

}  // namespace tipstaff::sandbox
