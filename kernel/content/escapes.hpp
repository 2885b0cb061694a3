// The ways in which URLs, JSON and markup spell a character, for scanners that see through them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tipstaff::content {

enum class Escaping : std::uint8_t { none, percent, json, markup };

/// No escape is longer than "&#x10FFFF;".
constexpr std::size_t longest_glyph = 10;

struct Glyph {
  /// A byte, or the number that a JSON or markup escape gives.
  char32_t code = 0;
  /// How many bytes spell it. Zero when the text ends before that is known.
  std::size_t size = 0;
};

/// The first character of `text`. A sign that begins no valid escape stands for itself.
Glyph first_glyph(std::string_view text, Escaping escaping);

/// Whether a URL's or JSON's decoder might take what follows `text` as the rest of an escape. Only
/// its last `longest_glyph` bytes count.
bool ends_inside_escape(std::string_view text);

/// Escapes every byte but the unreserved ones of RFC 3986.
std::string percent_encoded(std::string_view bytes);

/// Finds, at the cost of two lookups a byte, the few places where a sought word could start.
class Sieve {
 public:
  /// One bit for each group of words.
  using Groups = std::uint32_t;
  static constexpr std::size_t group_count = 32;

  /// Lets through the first two bytes of `word`, in any escaping.
  void admit(std::size_t group, std::string_view word);

  /// The first such place from `from` on, or the size of the text.
  [[nodiscard]] std::size_t next(std::string_view text, std::size_t from) const;

  /// The groups whose words `text`, which is not empty, could start with.
  [[nodiscard]] Groups groups_at(std::string_view text) const;

 private:
  std::array<Groups, 256> first_{};
  std::array<Groups, 256> second_{};
};

}  // namespace tipstaff::content
