// Places in a log, as a user names them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "adapters/store/reader.hpp"

namespace tipstaff::replay {

/// Hears how many records are done, of how many.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// A sequence number or a time.
using Moment = std::variant<std::uint64_t, Instant>;

/// "1042", "10m" for ten minutes before `now`, or RFC 3339. The zone defaults to UTC, and the
/// seconds or the whole time of day may be left out.
Result<Moment> parse_moment(std::string_view text, Instant now);

/// The last record at or before the moment. Zero when there is none. A time before the end of the
/// archive is a Fault.
std::uint64_t last_seq_at(const store::Reader& log, const Moment& moment);

/// Records, with both ends included.
struct Range {
  std::uint64_t first = 1;
  std::uint64_t last = UINT64_MAX;

  [[nodiscard]] bool contains(std::uint64_t seq) const { return first <= seq && seq <= last; }
};

/// Without `since`, it starts where the log does. Asking for an archived record is a Fault.
Range range_between(const store::Reader& log, const std::optional<Moment>& since,
                    const std::optional<Moment>& until);

void each_in(const store::Reader& log, Range range, const Progress& progress,
             const std::function<void(const Record&)>& visit);

}  // namespace tipstaff::replay
