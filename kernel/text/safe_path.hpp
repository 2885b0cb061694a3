// Names and paths made from outside input. These checks are lexical: to hold against symbolic links
// too, open the result through os::Root.
#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"

namespace tipstaff::text {

/// One file name for any text: never empty, hidden, like an option, or over 255 bytes. Letters,
/// digits and "._-@+" stay as they are. A name that had to change ends in "~" and a hash of the
/// original, so two texts never share a file.
std::string safe_name(std::string_view outside);

/// The path without "." segments and doubled or trailing slashes, or "." for the root itself.
/// Refuses one that is absolute, has a ".." segment or a NUL, or is longer than Linux allows.
Result<std::string> safe_path(std::string_view outside);

/// Whether `path` is `folder` or lies below it. Both are in the form that `safe_path` gives, or
/// both are absolute and normal.
bool is_at_or_below(std::string_view path, std::string_view folder);

}  // namespace tipstaff::text
