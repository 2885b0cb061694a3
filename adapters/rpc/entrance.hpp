#pragma once

#include <memory>

#include "actors/capabilities/door.hpp"
#include "adapters/os/fd.hpp"
#include "adapters/rpc/site.hpp"

namespace tipstaff::rpc {

/// Each can make the daemon hold a large message, and a sandbox needs few.
constexpr std::size_t sandbox_door_clients = 16;

/// Accepts and serves the clients of one listening socket. Dropping it closes them all. A client
/// beyond `limit` is turned away.
std::shared_ptr<void> open_entrance(Site& site, os::Fd listener, std::size_t limit,
                                    std::shared_ptr<capabilities::Door> door);

}  // namespace tipstaff::rpc
