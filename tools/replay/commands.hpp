// The subcommands of tipstaff-replay, apart from how their options are spelled. Each gives the exit
// status.
#pragma once

#include <filesystem>
#include <string>

#include "kernel/base/result.hpp"

namespace tipstaff::replay {

/// What every subcommand takes.
struct Invocation {
  /// Empty for the log of this user's home.
  std::filesystem::path log;
  bool json = false;
  bool progress = false;
};

/// Files that the verifier kept for itself.
struct TrustFiles {
  std::filesystem::path key;
  std::filesystem::path checkpoint;
};

Result<int> run_verify(const Invocation& invocation, const TrustFiles& trust);

}  // namespace tipstaff::replay
