// Strict reading of a TOML file that a person wrote.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "kernel/base/result.hpp"

namespace tipstaff::text {

/// One table. Asking for a key makes it known; any other key in the table is a problem. A getter
/// gives nothing for a key that is absent or wrong, and reading goes on to find further problems.
class Table {
 public:
  using Reader = std::function<void(Table&)>;

  template <class Parse>
  using Parsed = typename std::invoke_result_t<Parse, std::string_view>::value_type;

  struct Text {
    std::string_view text;
    std::uint32_t line = 0;
  };

  struct Source;
  explicit Table(Source& source) : source_{&source} {}

  std::optional<bool> flag(std::string_view key);
  std::optional<std::int64_t> number(std::string_view key, std::int64_t least, std::int64_t most);
  std::vector<std::int64_t> numbers(std::string_view key, std::int64_t least, std::int64_t most);
  std::optional<Text> text(std::string_view key);
  std::vector<Text> texts(std::string_view key);

  /// A string, through a function from std::string_view to a Result.
  template <class Parse>
  std::optional<Parsed<Parse>> value(std::string_view key, const Parse& parse) {
    const auto written = text(key);
    if (!written) return std::nullopt;

    auto parsed = parse(written->text);
    if (parsed) return std::move(*parsed);
    refuse_value(key, written->line, parsed.error());
    return std::nullopt;
  }

  /// A list of such strings.
  template <class Parse>
  std::vector<Parsed<Parse>> values(std::string_view key, const Parse& parse) {
    std::vector<Parsed<Parse>> all;
    for (const Text& written : texts(key)) {
      auto parsed = parse(written.text);
      if (parsed) {
        all.push_back(std::move(*parsed));
      } else {
        refuse_value(key, written.line, parsed.error());
      }
    }
    return all;
  }

  /// Reads [key], if it is there.
  void table(std::string_view key, const Reader& read);

  /// Reads each [[key]] in order.
  void tables(std::string_view key, const Reader& read);

  /// For a table whose keys the writer chooses.
  [[nodiscard]] std::vector<std::string_view> keys() const;

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_list(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  [[nodiscard]] bool has_empty_list(std::string_view key) const;

  /// Where the table starts.
  [[nodiscard]] std::uint32_t line() const;
  /// Where the key is, or else where the table starts.
  [[nodiscard]] std::uint32_t line(std::string_view key) const;

  /// Reports a problem at the key's line. The key counts as known.
  void refuse(std::string_view key, std::string cause);

  /// Reports the key if it is absent. `example` is a value for it, as TOML.
  void require(std::string_view key, std::string_view example);

 private:
  void refuse_value(std::string_view key, std::uint32_t line, std::string_view cause);

  Source* source_;
};

/// Reads a document's top table. Every problem is one line of the failure, "FILE:LINE: cause".
Result<void> read_toml(std::string_view file, std::string_view document, const Table::Reader& read);

/// The position of `text` among `words`.
Result<std::size_t> parse_word(std::string_view text, const std::vector<std::string_view>& words);

/// A parser for an enumeration whose members, from zero upwards, are spelled as `words`.
template <class Enumeration>
auto one_of(std::vector<std::string_view> words) {
  return [words = std::move(words)](std::string_view text) -> Result<Enumeration> {
    const auto position = parse_word(text, words);
    if (!position) return failure(position.error());
    return static_cast<Enumeration>(*position);
  };
}

}  // namespace tipstaff::text
