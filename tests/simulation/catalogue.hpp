// The policy of the simulated agents, and what it ought to mean for each action that they try.
// The meanings are written down here by hand, not asked of the kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::simulation {

/// In every token and in some arguments. It must never be found in a record.
constexpr std::string_view secret_mark = "s3cr3t";

struct Deed {
  Action action;
  /// The tool, or the host with "read" or "write": what a grant may stretch to.
  std::string subject;
  bool denied = false;
  bool always_asks = false;
  bool clean_only = false;
  bool floor = false;
  bool sink = false;
  bool reads_private = false;
  bool reads_untrusted = false;
};

PolicySource simulated_policy(bool approvals);

const std::vector<Deed>& deeds();

/// The command that an agent launches, which needs an answer.
const Deed& command_deed();

/// The entry of either for this action.
const Deed& deed_of(const Action& action);

}  // namespace tipstaff::simulation
