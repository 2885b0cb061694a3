#include "kernel/text/time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>

#include "kernel/text/printable.hpp"

namespace tipstaff::text {
namespace {

struct TimeUnit {
  std::string_view name;
  Duration length;
};

constexpr auto time_units = std::to_array<TimeUnit>({
    {"d", std::chrono::days{1}},
    {"h", std::chrono::hours{1}},
    {"m", std::chrono::minutes{1}},
    {"s", std::chrono::seconds{1}},
    {"ms", Duration{1}},
});

constexpr Duration common_year = std::chrono::days{365};

Result<Duration> parse_up_to(Duration longest, std::string_view too_long, std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return failure(fmt::format("{} {}", quote(text), cause));
  };
  constexpr std::string_view unreadable = "is not a duration such as 500ms, 30s, 2m, 1h30m or 1d";
  if (text.empty()) return refuse(unreadable);

  Duration total{};
  const auto* unit = time_units.begin();
  for (std::string_view rest = text; !rest.empty(); ++unit) {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
    if (error == std::errc::invalid_argument) return refuse(unreadable);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));

    // Units come largest first, and each at most once.
    const std::string_view name = rest.substr(0, rest.find_first_of("0123456789"));
    rest.remove_prefix(name.size());
    unit = std::ranges::find(unit, time_units.end(), name, &TimeUnit::name);
    if (unit == time_units.end()) return refuse(unreadable);

    const auto room = static_cast<std::uint64_t>((longest - total) / unit->length);
    if (error != std::errc{} || count > room) return refuse(too_long);
    total += unit->length * static_cast<std::int64_t>(count);
  }

  if (total == Duration::zero()) return refuse("must be longer than zero");
  return total;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  return parse_up_to(common_year, "is longer than a year", text);
}

Result<Duration> parse_age(std::string_view text) {
  return parse_up_to(100 * common_year, "is longer than a hundred years", text);
}

std::string format_duration(Duration duration) {
  if (duration <= Duration::zero()) return "0s";

  const auto* unit = std::ranges::find_if(
      time_units, [duration](const TimeUnit& candidate) { return duration >= candidate.length; });
  std::string text = fmt::format("{}{}", duration / unit->length, unit->name);

  const Duration rest = duration % unit->length;
  if (++unit != time_units.end() && rest >= unit->length) {
    text += fmt::format("{}{}", rest / unit->length, unit->name);
  }
  return text;
}

std::string format_instant(Instant instant) {
  const auto midnight = std::chrono::floor<std::chrono::days>(instant);
  const std::chrono::year_month_day date{midnight};
  const std::chrono::hh_mm_ss time{instant - midnight};

  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     time.hours().count(), time.minutes().count(), time.seconds().count(),
                     time.subseconds().count());
}

}  // namespace tipstaff::text
