// The subcommands of `tipstaff skill`. Each gives its exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::skills {

struct Options {
  std::string path = ".";
  std::optional<std::string> agent;
  /// Each is RULE, RULE:FILE or RULE:FILE:LINE.
  std::vector<std::string> findings;
  bool undo = false;
  bool json = false;
  bool sarif = false;
};

// scan.cpp
Result<int> scan_skills(const Options& options);
Result<int> accept_findings(const Options& options);

// sync.cpp
Result<int> sync_skills(const Options& options);
Result<int> list_skills(const Options& options);

}  // namespace tipstaff::skills
