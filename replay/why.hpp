// The chain of records behind one verdict.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/store/reader.hpp"
#include "replay/entry.hpp"

namespace tipstaff::replay {

/// A rule, from the text that was recorded at the time.
struct Citation {
  RuleRef place;
  std::vector<std::string> lines;
};

struct Chain {
  /// The attempt's last verdict.
  Entry ruling;
  std::optional<Citation> rule;
  /// As they were when the attempt was made.
  std::optional<gate::Session> session;
  std::optional<Taint> taint;
  /// In order: the session's opening, what tainted it, the questions and their answers, the grant,
  /// the spend, and what came of the attempt.
  std::vector<Entry> entries;
};

/// `id` is that of an attempt, an approval or a grant, the start of one, or a record's number.
Result<Chain> why(const store::Reader& log, std::string_view id);

std::string to_text(const Chain& chain);
std::string to_json(const Chain& chain);

}  // namespace tipstaff::replay
