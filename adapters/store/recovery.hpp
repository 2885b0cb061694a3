#pragma once

#include "adapters/store/reader.hpp"
#include "adapters/store/seal.hpp"
#include "kernel/machine/history.hpp"

namespace tipstaff::store {

/// A log up to some record: the state that it makes, and its tree.
struct Position {
  History history;
  Tally tally;
};

/// Folds the log to its end. It is a Fault when the records contradict a checkpoint: sealing them
/// again would put the daemon's signature on a forgery.
Position recover_position(const Reader& log);

}  // namespace tipstaff::store
