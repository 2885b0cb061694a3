// What a SKILL.md declares in its front matter. docs/skills.md lists the dialects.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/terms.values.hpp"

namespace tipstaff::skill {

struct Remark {
  std::uint32_t line = 0;
  std::string message;
};

struct Manifest {
  /// Empty when it gives none.
  std::string name;
  std::string description;
  SkillNeeds needs;
  /// Of `requires.bins`, and of `requires.anyBins`.
  std::vector<std::string> binaries;
  std::vector<std::string> any_binaries;
  /// Empty when it does not restrict them.
  std::optional<std::string> allowed_tools;

  /// With any of these, what it needs is not known, and it cannot be set up.
  std::vector<Remark> errors;
  /// What was understood and is left out.
  std::vector<Remark> notes;
};

Manifest read_manifest(std::string_view skill_md);

}  // namespace tipstaff::skill
