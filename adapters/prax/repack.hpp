#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::prax {

/// A tar archive of the regular files in `tar`, with `folder` before each name. An empty text
/// counts as an archive of nothing.
Result<std::string> repacked(std::string_view tar, const std::string& folder);

}  // namespace tipstaff::prax
