#pragma once

#include <string>
#include <vector>

#include "actors/ports/files.hpp"

namespace tipstaff::sandbox {

/// Goes by each file's time of last change, which no sandbox can set. `own` is passed over.
std::vector<std::string> sweep_changes(const actors::SweepOrder& order, const std::string& own);

}  // namespace tipstaff::sandbox
