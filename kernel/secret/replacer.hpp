// Replacing words in a stream that arrives in pieces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/content/escapes.hpp"

namespace tipstaff::secret {

struct Substitution {
  /// Not empty. It is also found with any of its characters escaped as in a URL, JSON or markup.
  std::string word;
  std::string replacement;
};

/// Immutable, so that many streams can share one.
class Substitutions {
 public:
  explicit Substitutions(std::vector<Substitution> all);

  /// No spelling of any word is longer.
  [[nodiscard]] std::size_t reach() const;

 private:
  friend class Replacer;

  std::vector<Substitution> all_;
  content::Sieve sieve_;
};

/// Replaces the leftmost word, and the longest of those. The result is the same wherever the stream
/// is cut, and only an end that could still become a word is held back.
class Replacer {
 public:
  /// `outside_escapes` leaves a word that follows an unfinished escape, as `swapped` does.
  enum class Where : std::uint8_t { anywhere, outside_escapes };

  explicit Replacer(std::shared_ptr<const Substitutions> table, Where where = Where::anywhere)
      : table_{std::move(table)}, where_{where} {}

  /// What it returns is good until the next call, and for as long as `bytes` is. After a `last`
  /// piece it starts afresh.
  std::string_view feed(std::string_view bytes, bool last);

  /// The positions, in the table, of the words that have been replaced.
  [[nodiscard]] const std::set<std::size_t>& replaced() const { return replaced_; }
  [[nodiscard]] std::uint64_t replacements() const { return replacements_; }

 private:
  struct Match {
    std::size_t size = 0;
    std::size_t position = 0;
    /// More text could make a match, or a longer one.
    bool open = false;
  };

  [[nodiscard]] Match match_at(std::string_view text) const;
  [[nodiscard]] std::string latest_with(std::string_view more) const;

  std::shared_ptr<const Substitutions> table_;
  Where where_;
  /// The last few bytes that have been let go, for `outside_escapes`.
  std::string latest_;
  std::set<std::size_t> replaced_;
  std::uint64_t replacements_ = 0;
  std::string held_;
  std::string joined_;
  std::string changed_;
};

}  // namespace tipstaff::secret
