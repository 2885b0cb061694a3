// Where the daemon learns of a parent proxy.
#pragma once

#include <optional>

#include "adapters/http/parent.hpp"
#include "kernel/text/toml.hpp"

namespace tipstaff::daemon {

/// From https_proxy or http_proxy, and no_proxy, in either letter case.
std::optional<http::ParentProxy> parent_from_environment();

/// From the [parent] table, which overrides the environment. An empty `url` means none.
std::optional<http::ParentProxy> read_parent(text::Table& table);

}  // namespace tipstaff::daemon
