// The findings that a person has accepted. They are kept in the home, where neither a skill nor a
// sandbox can write, as an empty file for each.
#pragma once

#include <filesystem>

#include "adapters/os/home.hpp"
#include "kernel/base/result.hpp"
#include "schemas/terms.values.hpp"

namespace tipstaff::skills {

/// For one skill's exact content.
class Acceptances {
 public:
  Acceptances(const os::Home& home, const Digest& content);

  [[nodiscard]] bool has(const SkillFinding& finding) const;
  [[nodiscard]] Result<void> add(const SkillFinding& finding) const;
  [[nodiscard]] Result<void> remove(const SkillFinding& finding) const;

 private:
  [[nodiscard]] std::filesystem::path mark_of(const SkillFinding& finding) const;

  std::filesystem::path folder_;
};

}  // namespace tipstaff::skills
