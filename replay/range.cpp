#include "replay/range.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <regex>

#include "adapters/store/full_state.hpp"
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
  if (const auto* seq = std::get_if<std::uint64_t>(&moment)) return std::min(*seq, log.last_seq());

  const Instant time = std::get<Instant>(moment);
  const std::uint64_t seq = log.last_at(time);
  if (seq > 0 && seq == log.archived() && store::opening_position(log).history.time > time) {
    throw store::archived_fault(log);
  }
  return seq;
}

Range range_between(const store::Reader& log, const std::optional<Moment>& since,
                    const std::optional<Moment>& until) {
  const std::uint64_t archived = log.archived();
  Range range{archived + 1, until ? last_seq_at(log, *until) : log.last_seq()};

  if (const auto* time = since ? std::get_if<Instant>(&*since) : nullptr) {
    range.first = last_seq_at(log, *time - Duration{1}) + 1;
  } else if (since) {
    range.first = std::max<std::uint64_t>(std::get<std::uint64_t>(*since), 1);
  }
  if (range.first <= archived || (!since && archived > 0 && range.last <= archived)) {
    throw store::archived_fault(log);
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
