// The live view of a guarded browser, and a person's hands on it.
#pragma once

#include "adapters/console/routes.hpp"

namespace tipstaff::console {

/// Null for a path that is none.
Route find_browser_route(std::string_view path);

}  // namespace tipstaff::console
