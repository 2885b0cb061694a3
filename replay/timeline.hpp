#pragma once

#include <functional>
#include <optional>
#include <string>

#include "replay/entry.hpp"
#include "replay/range.hpp"

namespace tipstaff::replay {

/// An entry must pass every part that is set.
struct Filter {
  std::string agent;
  /// An id, or the start of one.
  std::string session;
  /// Canonical. After "*." it stands for the names below it.
  std::string host;
  /// A final "*" stands for any ending.
  std::string tool;
  std::optional<Outcome> verdict;

  [[nodiscard]] bool passes(const Entry& entry) const;
};

/// What a user typed, as `Filter::host` wants it.
Result<std::string> parse_host_filter(std::string_view text);

void timeline(const store::Reader& log, Range range, const Filter& filter, const Progress& progress,
              const std::function<void(const Entry&)>& show);

}  // namespace tipstaff::replay
