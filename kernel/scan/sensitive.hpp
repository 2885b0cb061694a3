// Secrets and personal data, by their shapes. Each search takes time linear in the text.
#pragma once

#include <string_view>
#include <vector>

#include "kernel/scan/match.hpp"

namespace tipstaff::scan {

/// Keys, tokens and passwords, except those that are plainly examples.
std::vector<Match> find_secrets(std::string_view text);

std::vector<Match> find_personal_data(std::string_view text);

}  // namespace tipstaff::scan
