#pragma once

#include <kj/async-io.h>

#include <memory>

#include "actors/capabilities/door.hpp"

namespace tipstaff::rpc {

/// Serves one client until it leaves, or has failed to log in for too long.
kj::Promise<void> serve_connection(kj::Own<kj::AsyncCapabilityStream> stream, kj::Timer& timer,
                                   actors::Loop& loop, std::shared_ptr<capabilities::Door> door);

}  // namespace tipstaff::rpc
