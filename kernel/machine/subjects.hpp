#pragma once

#include <string_view>
#include <vector>

#include "schemas/log.values.hpp"

namespace tipstaff {

/// The ids whose story this record is a part of: attempts, approvals and grants, and a session when
/// it opens or is tainted. Renewals and the uses of a grant are left out, so no story is long.
std::vector<std::string_view> subjects_of(const Record& record);

}  // namespace tipstaff
