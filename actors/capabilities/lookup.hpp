// Finding the thing that a person means by the start of its id.
#pragma once

#include <span>
#include <string_view>

#include "actors/capabilities/answer.hpp"

namespace tipstaff::capabilities {

/// The position in `ids` of the only one that starts with `typed`. `kind` names them in refusals.
Answer<std::size_t> find_by_prefix(std::span<const std::string_view> ids, std::string_view typed,
                                   std::string_view kind);

}  // namespace tipstaff::capabilities
