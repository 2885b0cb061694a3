// Phrases and hidden characters with which a text tries to take over the model that reads it.
// Patterns catch the careless and the common. They are no boundary.
#pragma once

#include <string_view>
#include <vector>

#include "kernel/scan/match.hpp"

namespace tipstaff::scan {

/// In the order of their lines, in time linear in the text, which need not be UTF-8. It sees
/// through letter case, spacing, emphasis, escapes, look-alike letters, invisible characters and
/// base64. A phrase reports its first `most_matches` quoted matches, and as many others. Any thread
/// may call.
std::vector<Match> find_injections(std::string_view text);

}  // namespace tipstaff::scan
