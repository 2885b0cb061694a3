#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tipstaff::text {

/// Untrusted text made safe to show on one line: control, invisible and bidirectional characters
/// and invalid UTF-8 become visible escapes. Past `limit` bytes it is cut, and says so.
std::string printable(std::string_view text, std::size_t limit = std::string::npos);

/// Printable, short and in double quotes, for naming a bad value in a message.
std::string quote(std::string_view text);

}  // namespace tipstaff::text
