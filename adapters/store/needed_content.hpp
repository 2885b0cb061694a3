// Which kept content a state still depends on.
#pragma once

#include <set>

#include "kernel/machine/world.hpp"

namespace tipstaff::store {

/// What a person must be able to see before answering, and what a parked task needs to run again.
std::set<Digest> content_in_use(const World& world);

/// That, and what the daemon can do without but would still read: the pinned definitions of tools,
/// and the arguments of a call that is to be resumed.
std::set<Digest> content_to_keep_near(const World& world);

}  // namespace tipstaff::store
