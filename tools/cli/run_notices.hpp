// What `run` says on its standard error while a command runs.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "schemas/api.values.hpp"

namespace tipstaff::cli {

/// Writes whole lines to standard error, also while the terminal is in raw mode.
void tell(std::string_view lines);

/// Tells the user of each question and denial once, however often a client retries.
class Notices {
 public:
  void note(const api::Decision& decision);

 private:
  std::set<ApprovalId> questions_;
  std::set<std::string> denials_;
};

}  // namespace tipstaff::cli
