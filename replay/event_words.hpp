#pragma once

#include <optional>
#include <string>

#include "replay/entry.hpp"

namespace tipstaff::replay {

/// The topic, words and ids for one of the record's events. Empty for bookkeeping. An event that
/// has no wording here is named from its schema, so that a new kind is never silently left out.
std::optional<Entry> entry_for(const Record& record, const Event& event);

/// "exited with status 0".
std::string describe(const Exit& exit);

/// What it opens, and how far it reaches.
std::string describe(const Grant& grant);

}  // namespace tipstaff::replay
