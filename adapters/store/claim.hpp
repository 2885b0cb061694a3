// Becoming a log's one writer. Every failure is a Fault.
#pragma once

#include <string>

#include "adapters/os/fd.hpp"
#include "adapters/os/home.hpp"
#include "adapters/store/layout.hpp"
#include "adapters/store/seal.hpp"

namespace tipstaff::store {

struct Claim {
  /// Keeps other writers out for as long as it is open.
  os::Fd lock;
  Folder folder;
  SealingKey sealing_key;
  std::string content_key;
};

/// Makes the log and its keys if there is no log yet.
Claim claim_log(const os::Home& home);

}  // namespace tipstaff::store
