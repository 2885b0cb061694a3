// Screens a skill's whole folder. Patterns catch the careless and the common; they are no boundary.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/skill/folder.hpp"
#include "kernel/skill/manifest.hpp"

namespace tipstaff::skill {

enum class Layer : std::uint8_t { hard_reject, exfiltration, injection, dependency, capability };
enum class Verdict : std::uint8_t { approve, review, reject };

struct Finding : SkillFinding {
  Layer layer = Layer::hard_reject;
  /// The start of the line. Untrusted.
  std::string excerpt;
};

struct Report {
  Manifest manifest;
  Digest content;
  /// By file and line. A rule gives only its first few in each file.
  std::vector<Finding> findings;

  /// In hundredths. Each rule with a finding that is not accepted counts once, up to 100. It
  /// stays short of a reject unless SKILL.md and one other file have enough between them.
  [[nodiscard]] unsigned score() const;
  [[nodiscard]] Verdict verdict() const;
};

/// In time linear in the files' size.
Report screen(const std::vector<File>& files);

/// In hundredths.
unsigned weight_of(Layer layer);

std::string_view name_of(Layer layer);
std::string_view name_of(Verdict verdict);

}  // namespace tipstaff::skill
