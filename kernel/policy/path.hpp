// Paths in rules and in requests.
//
// Origins disagree on what a path means: how often to decode it, whether `\`, `%2f` and `;` divide
// it, whether letter case counts, and what `..` and `//` do. So a request is either surely under a
// prefix, for every origin, or possibly under it, for some origin, or not under it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::policy {

/// What the most lenient origin could make of a path.
struct LoosePath {
  /// Fully decoded, in lower case, and divided at everything that could be a separator.
  std::vector<std::string> words;
  /// How many leading words every origin keeps. Any of the others may be dropped.
  std::size_t kept = 0;
  /// It has ".." in some spelling.
  bool climbs = false;
};

LoosePath loosen(std::string_view path);

/// An entry of a rule's `paths`. A request is possibly under it when it can be left with `words`
/// in front by dropping words that are not kept.
struct PathPrefix {
  /// Each decoded once.
  std::vector<std::string> segments;
  std::vector<std::string> words;
};

Result<PathPrefix> parse_prefix(std::string_view text);

/// `loose` is that of `path`.
bool surely_under(const PathPrefix& prefix, std::string_view path, const LoosePath& loose);

}  // namespace tipstaff::policy
