// A file as the rules see it: short lines, each known to be prose, a command or code.
#pragma once

#include <re2/re2.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/skill/folder.hpp"

namespace tipstaff::skill {

/// What a line is there for. They combine as a mask.
enum Use : unsigned {
  prose = 1,
  /// To be run by a shell: a shell script, or a block of a document that is in no other language.
  command = 2,
  /// A block of a document that shows how to use an API.
  example = 4,
  /// A program that the skill ships.
  script = 8,
  data = 16,
};

/// Ignores letter case, works on bytes, and never matches across lines.
class Pattern : public RE2 {
 public:
  explicit Pattern(const std::string& expression);

  [[nodiscard]] bool is_in(std::string_view text) const;

  /// The first group that is not empty, of the first match.
  [[nodiscard]] std::string_view capture(std::string_view text) const;
};

/// A pattern's first match in one line.
struct Hit {
  /// A position in `Document::lines`.
  std::size_t line = 0;
  std::size_t column = 0;
};

class Document {
 public:
  struct Line {
    std::size_t offset = 0;
    /// In the file, from 1.
    std::uint32_t number = 0;
    Use use = prose;
    /// Its heading, or what leads into its list or block, says that it shows what to beware of.
    bool cautioned = false;
  };

  /// Continued lines are joined, padding and invisible characters are dropped, and long lines
  /// become pieces that overlap. That bounds the cost of each hit.
  explicit Document(const File& file);

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view text_of(std::size_t line) const;

  /// The position of the line that holds that line of the file.
  [[nodiscard]] std::size_t position_of(std::uint32_t number) const;

  /// In order. Each pattern reads the text once.
  const std::vector<Hit>& hits(const Pattern& pattern);

  /// The first hit at most `reach` lines from that one, or null.
  const Hit* near(const Pattern& pattern, std::size_t line, std::size_t reach);

 private:
  void add(std::string_view written, Line line);

  std::string text_;
  std::vector<Line> lines_;
  std::map<const Pattern*, std::vector<Hit>> hits_;
};

bool is_binary(const File& file);

}  // namespace tipstaff::skill
