#pragma once

#include <kj/async-io.h>

#include <memory>

#include "actors/capabilities/door.hpp"
#include "adapters/os/waiting_room.hpp"
#include "adapters/rpc/site.hpp"

namespace tipstaff::rpc {

/// Serves one client until it leaves, or has failed to log in for too long.
kj::Promise<void> serve_connection(Grounds& grounds, os::WaitingRoom& strangers,
                                   kj::Own<kj::AsyncCapabilityStream> stream,
                                   std::shared_ptr<capabilities::Door> door);

}  // namespace tipstaff::rpc
