// Base64 as in RFC 4648, section 4: the standard alphabet, padded.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tipstaff {

std::string base64(std::string_view bytes);

/// Empty unless `text` is exactly what `base64` writes for some bytes.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace tipstaff
