// Both ends of a re-run: what `run` leaves with the daemon, and what the daemon hands back.
#pragma once

#include "tools/cli/run_request.hpp"

namespace tipstaff::cli {

/// What running this request again would need from this process.
api::Relaunch describe_relaunch(const RunRequest& request, bool always);

struct Rerun {
  RunRequest request;
  rpc::Launched launched;
  /// Why the command must not start, if it must not.
  std::optional<std::string> obstacle;
};

/// Reads the daemon's briefing from the standard input, and attaches to the exec that it names.
Result<Rerun> take_up_rerun();

}  // namespace tipstaff::cli
