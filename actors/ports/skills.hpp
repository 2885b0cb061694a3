// Whether approved skills are still on disk as they were approved.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::actors {

struct ChangedSkill {
  std::string folder;
  /// Lines that tell the user of its withdrawal.
  std::string notice;
};

/// Gives those that differ, or cannot be read. It blocks, and may be called on any thread.
using SkillCheck = std::function<std::vector<ChangedSkill>(const std::vector<SkillSetup>&)>;

}  // namespace tipstaff::actors
