#pragma once

#include <optional>

#include "adapters/http/parent.hpp"

namespace tipstaff::daemon {

/// From https_proxy or http_proxy, and no_proxy, in either letter case.
std::optional<http::ParentProxy> parent_from_environment();

}  // namespace tipstaff::daemon
