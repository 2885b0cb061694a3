#include "kernel/scan/patterns.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>

#include "kernel/base/limits.hpp"

namespace tipstaff::scan {
namespace {

constexpr std::size_t longest_quotation = 200;

RE2::Options bytewise() {
  RE2::Options options{RE2::Latin1};
  options.set_log_errors(false);
  options.set_max_mem(16 * mebibyte);
  return options;
}

bool stands_in_quotes(std::string_view text, std::size_t at) {
  std::string_view before = text.substr(0, at).substr(at - std::min(at, longest_quotation));
  before.remove_prefix(before.rfind('\n') + 1);
  return before.ends_with('\'') || std::ranges::count(before, '"') % 2 == 1 ||
         std::ranges::count(before, '`') % 2 == 1;
}

void collect(const Pattern& pattern, const RE2& expression, std::string_view text,
             std::vector<Match>& matches) {
  const int parts = expression.NumberOfCapturingGroups() > 0 ? 2 : 1;
  std::array<re2::StringPiece, 2> found;
  std::size_t plain = 0;
  std::size_t quotations = 0;
  std::size_t counted = 0;
  std::uint32_t line = 1;

  for (std::size_t from = 0; plain < most_matches && from < text.size();) {
    if (!expression.Match(text, from, text.size(), RE2::UNANCHORED, found.data(), parts)) return;
    from = static_cast<std::size_t>(found[0].data() - text.data()) + found[0].size();

    const re2::StringPiece& part = found.at(parts - 1);
    if (pattern.confirms != nullptr && !pattern.confirms({part.data(), part.size()})) continue;

    const auto at = static_cast<std::size_t>(part.data() - text.data());
    const bool quoted = stands_in_quotes(text, at);
    if (++(quoted ? quotations : plain) > most_matches) continue;

    line +=
        static_cast<std::uint32_t>(std::ranges::count(text.substr(counted, at - counted), '\n'));
    counted = at;
    matches.push_back({pattern.rule, pattern.reason, line, quoted});
  }
}

}  // namespace

struct Patterns::Compiled {
  RE2::Set any{bytewise(), RE2::UNANCHORED};
  std::vector<std::unique_ptr<RE2>> each;
};

Patterns::Patterns(std::vector<Pattern> table)
    : table_{std::move(table)}, compiled_{std::make_unique<Compiled>()} {
  for (const Pattern& pattern : table_) {
    std::string error;
    if (compiled_->any.Add(pattern.expression, &error) < 0) {
      throw std::logic_error{std::string{pattern.rule} + ": " + error};
    }
    compiled_->each.push_back(std::make_unique<RE2>(pattern.expression, bytewise()));
  }
  if (!compiled_->any.Compile()) throw std::logic_error{"the patterns are too large"};
}

Patterns::~Patterns() = default;

void Patterns::search(std::string_view text, std::vector<Match>& matches) const {
  std::vector<int> present;
  RE2::Set::ErrorInfo error{};
  if (!compiled_->any.Match(text, &present, &error) && error.kind != RE2::Set::kNoError) {
    present.resize(table_.size());
    std::iota(present.begin(), present.end(), 0);
  }

  std::ranges::sort(present);
  for (const int at : present) {
    collect(table_.at(at), *compiled_->each.at(at), text, matches);
  }
}

}  // namespace tipstaff::scan
