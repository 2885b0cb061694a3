#pragma once

#include "adapters/os/home.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::daemon {

/// The hash of the home's Person key, which is made when there is none. A key that other users can
/// read is refused.
Result<Digest> person_key_hash(const os::Home& home);

}  // namespace tipstaff::daemon
