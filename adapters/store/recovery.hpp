#pragma once

#include "adapters/store/snapshot.hpp"

namespace tipstaff::store {

struct Recovered {
  Position snapshot;
  Position end;
};

/// Folds the log from its newest snapshot to its end. It is a Fault when those records contradict a
/// checkpoint: sealing them again would put the daemon's signature on a forgery.
Recovered recover_from(const Reader& log);

}  // namespace tipstaff::store
