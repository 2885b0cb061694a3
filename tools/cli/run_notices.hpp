// What `run` says on its standard error while a command runs.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "schemas/api.values.hpp"
#include "tools/cli/run_summary.hpp"

namespace tipstaff::cli {

/// Writes whole lines to standard error, also while the terminal is in raw mode.
void tell(std::string_view lines);

/// Tells the user of each question and denial once, however often a client retries.
class Notices {
 public:
  void note(const api::Decision& decision);

  /// What was denied, and how to allow it in the policy file, if there is one. Empty when nothing
  /// was.
  [[nodiscard]] std::string summary(const std::string& policy_file) const {
    return tally_.summary(policy_file);
  }

  /// Whether the run has left a question for a person to answer later.
  [[nodiscard]] bool parked() const { return parked_; }

 private:
  bool parked_ = false;
  std::set<ApprovalId> questions_;
  std::set<std::string> denials_;
  DenialTally tally_;
};

}  // namespace tipstaff::cli
