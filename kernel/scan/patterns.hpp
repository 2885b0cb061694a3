// A table of regular expressions that are searched for together.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/scan/match.hpp"

namespace tipstaff::scan {

struct Pattern {
  std::string_view rule;
  std::string_view reason;
  /// RE2's syntax, over bytes. With a group, that is the part which is confirmed.
  std::string expression;
  /// For what an expression cannot say, such as a checksum. Null confirms every match.
  bool (*confirms)(std::string_view matched) = nullptr;
};

/// Immutable, so any thread may search.
class Patterns {
 public:
  /// Throws for an expression that does not compile.
  explicit Patterns(std::vector<Pattern> table);
  ~Patterns();

  /// Appends the matches. A text without any takes one pass.
  void search(std::string_view text, std::vector<Match>& matches) const;

 private:
  struct Compiled;

  std::vector<Pattern> table_;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace tipstaff::scan
