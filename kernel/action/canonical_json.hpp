#pragma once

#include <string>
#include <string_view>

#include "kernel/base/limits.hpp"
#include "kernel/base/result.hpp"

namespace tipstaff {

/// The RFC 8785 form of a JSON text, except that an integer too large for a double keeps its
/// digits. Duplicate keys, invalid Unicode and texts over the limits are refused.
Result<std::string> canonical_json(std::string_view json, const Limits& limits = {});

/// `text` as a canonical JSON string, quotes included. Distinct texts give distinct results, even
/// when they are not UTF-8.
std::string json_string(std::string_view text);

}  // namespace tipstaff
