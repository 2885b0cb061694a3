#include "actors/capabilities/lookup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/text/printable.hpp"

namespace tipstaff::capabilities {

Answer<std::size_t> find_by_prefix(std::span<const std::string_view> ids, std::string_view typed,
                                   std::string_view kind) {
  constexpr std::size_t shortest = 4;
  const std::string shown = text::printable(typed, 80);
  if (typed.size() < shortest) {
    return refused(
        RefusalCode::invalid,
        fmt::format("'{}' is too short: give at least {} characters of the id", shown, shortest));
  }

  const auto fits = [&](std::string_view id) { return id.starts_with(typed); };
  const auto count = std::ranges::count_if(ids, fits);
  if (count == 1) return std::ranges::find_if(ids, fits) - ids.begin();
  if (count > 1) {
    return refused(RefusalCode::conflict,
                   fmt::format("{} {}s start with '{}': give more of the id", count, kind, shown));
  }
  return refused(RefusalCode::unknown,
                 fmt::format("there is no {} '{}': it has ended, or the id is wrong", kind, shown));
}

}  // namespace tipstaff::capabilities
