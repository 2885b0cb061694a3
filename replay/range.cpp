#include "replay/range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <regex>

#include "kernel/text/printable.hpp"
#include "kernel/text/time.hpp"

namespace tipstaff::replay {
namespace {

std::optional<Instant> parse_rfc3339(const std::string& text) {
  enum Part : std::uint8_t {
    year = 1,
    month,
    day,
    hour,
    minute,
    second,
    fraction,
    sign,
    zone_hour,
    zone_minute
  };
  const std::regex shape{
      R"((\d{4})-(\d\d)-(\d\d)(?:[Tt ]([01]\d|2[0-3]):([0-5]\d))"
      R"((?::([0-5]\d)(?:\.(\d{1,9}))?)?(?:[Zz]|([+-])([01]\d|2[0-3]):?([0-5]\d))?)?)"};
  std::smatch parts;
  if (!std::regex_match(text, parts, shape)) return std::nullopt;
  const auto number = [&](Part part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };

  namespace chrono = std::chrono;
  const auto date = chrono::year{number(year)} / number(month) / number(day);
  if (!date.ok()) return std::nullopt;

  const Duration milliseconds{std::stoi((parts[fraction].str() + "000").substr(0, 3))};
  const Duration zone = chrono::hours{number(zone_hour)} + chrono::minutes{number(zone_minute)};
  return chrono::sys_days{date} + chrono::hours{number(hour)} + chrono::minutes{number(minute)} +
         chrono::seconds{number(second)} + milliseconds - (parts[sign] == "-" ? -zone : zone);
}

}  // namespace

Result<Moment> parse_moment(std::string_view text, Instant now) {
  std::uint64_t seq = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seq);
  if (error == std::errc{} && end == text.data() + text.size()) return seq;
  if (text == "now") return now;
  if (const auto time = parse_rfc3339(std::string{text})) return *time;
  if (const auto ago = text::parse_duration(text)) return now - *ago;

  return failure(
      fmt::format("{} is not a record's number, a time such as 2026-03-14T09:30:00Z, or "
                  "a duration ago such as 10m",
                  text::quote(text)));
}

std::uint64_t last_seq_at(const store::Reader& log, const Moment& moment) {
  std::uint64_t high = log.last_seq();
  if (const auto* seq = std::get_if<std::uint64_t>(&moment)) return std::min(*seq, high);

  // Recorded time never goes backwards.
  std::uint64_t low = 0;
  while (low < high) {
    const std::uint64_t middle = high - (high - low) / 2;
    if (log.record(middle).time <= std::get<Instant>(moment)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

Range range_between(const store::Reader& log, const std::optional<Moment>& since,
                    const std::optional<Moment>& until) {
  Range range{.last = until ? last_seq_at(log, *until) : log.last_seq()};
  if (!since) return range;

  if (const auto* time = std::get_if<Instant>(&*since)) {
    range.first = last_seq_at(log, *time - Duration{1}) + 1;
  } else {
    range.first = std::max<std::uint64_t>(std::get<std::uint64_t>(*since), 1);
  }
  return range;
}

void each_in(const store::Reader& log, Range range, const Progress& progress,
             const std::function<void(const Record&)>& visit) {
  log.each(range.first, range.last, [&](const Record& record) {
    visit(record);
    if (progress && record.seq % store::records_per_span == 0) {
      progress(record.seq - range.first + 1, range.last - range.first + 1);
    }
    return true;
  });
}

}  // namespace tipstaff::replay
