// The closing summary of a run: what was denied, and how to allow it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::cli {

/// Counts denials by destination and reason, in bounded memory.
class DenialTally {
 public:
  void add(const Action& action, const Verdict& verdict);

  [[nodiscard]] std::string summary(const std::string& policy_file) const;

 private:
  struct Group {
    Connection destination;
    Verdict first;
    std::size_t count = 0;
  };

  std::vector<Group> groups_;
  std::size_t total_ = 0;
};

}  // namespace tipstaff::cli
