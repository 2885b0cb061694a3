#pragma once

#include <memory>

#include "actors/capabilities/door.hpp"
#include "adapters/os/fd.hpp"
#include "adapters/rpc/site.hpp"

namespace tipstaff::rpc {

/// How many clients of a sandbox's door can be waiting to log in.
constexpr std::size_t sandbox_door_seats = 16;

/// Accepts and serves the clients of one listening socket. Dropping it closes them all. Of those
/// that have not logged in, it keeps the newest `seats`.
std::shared_ptr<void> open_entrance(Grounds& grounds, os::Fd listener, std::size_t seats,
                                    std::shared_ptr<capabilities::Door> door);

}  // namespace tipstaff::rpc
