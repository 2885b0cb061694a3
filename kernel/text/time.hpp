#pragma once

#include <string>
#include <string_view>

#include "kernel/base/result.hpp"
#include "schemas/scalars.hpp"

namespace tipstaff::text {

/// "500ms", "30s", "2m", "1h30m", "1d". Above zero, and at most a year.
Result<Duration> parse_duration(std::string_view text);

/// The same, up to a hundred years.
Result<Duration> parse_age(std::string_view text);

/// The largest two units, such as "2m" or "1h30m".
std::string format_duration(Duration duration);

/// RFC 3339 in UTC, with milliseconds.
std::string format_instant(Instant instant);

}  // namespace tipstaff::text
