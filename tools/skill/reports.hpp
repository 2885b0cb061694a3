// The three forms in which a scan is printed. Each ends in a newline.
#pragma once

#include <string>
#include <vector>

#include "tools/skill/screening.hpp"

namespace tipstaff::skills {

std::string scan_text(const std::vector<Screened>& all);
std::string scan_json(const std::vector<Screened>& all);

/// SARIF 2.1.0.
std::string scan_sarif(const std::vector<Screened>& all);

/// The one with the highest score. There must be one.
const Screened& worst_of(const std::vector<Screened>& all);

/// A line for each finding, error and note.
std::string remarks_text(const Screened& screened);

/// Of elements that are JSON already.
std::string json_array(const std::vector<std::string>& elements);

std::string needs_json(const SkillNeeds& needs);

}  // namespace tipstaff::skills
