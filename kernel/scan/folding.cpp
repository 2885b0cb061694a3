#include "kernel/scan/folding.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernel/base/base64.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff::scan {
namespace {

constexpr char32_t first_tag = 0xE0000;
constexpr char32_t black_flag = 0x1F3F4;
/// A region's flag is the black one and this many tag characters at most.
constexpr std::size_t longest_flag = 7;
constexpr std::size_t shortest_invisible_run = 12;
constexpr std::size_t fewest_word_splits = 3;
constexpr std::size_t shortest_base64 = 24;

constexpr bool between(char32_t code, char32_t first, char32_t last) {
  return code >= first && code <= last;
}

bool is_invisible(char32_t code) {
  return code == 0xAD || code == 0x34F || code == 0x61C || code == 0x180E || code == 0xFEFF ||
         between(code, 0x200B, 0x200F) || between(code, 0x202A, 0x202E) ||
         between(code, 0x2060, 0x206F) || between(code, 0xFE00, 0xFE0F) ||
         between(code, 0xE0100, 0xE01EF);
}

/// The ASCII character that it passes for, or itself.
char32_t plain_form(char32_t code) {
  // Cyrillic and Greek letters, Latin ones with accents, and typographic marks.
  constexpr std::u32string_view lookalikes =
      U"аеорсухіјѕԁАВЕКМНОРСТХІЈЅοινρΑΒΕΖΗΙΚΜΝΟΡΤΥΧàáâäãåçèéêëìíîïıñòóôöõùúûüÄÉÖÜ‘’“”–—";
  constexpr std::string_view originals =
      R"(aeopcyxijsdabekmhopctxijsoivpabezhikmnoptyxaaaaaaceeeeiiiiinooooouuuuaeou''""--)";
  static_assert(lookalikes.size() == originals.size());

  if (code == 0xA0 || code == 0x202F || code == 0x3000 || between(code, 0x2000, 0x200A)) return ' ';
  if (between(code, 0xFF01, 0xFF5E)) return code - 0xFF01 + '!';
  if (between(code, 0x1D400, 0x1D6A3)) return 'a' + (code - 0x1D400) % 26;
  if (code > U'”') return code;

  const std::size_t at = lookalikes.find(code);
  return at == std::u32string_view::npos ? code : static_cast<char32_t>(originals[at]);
}

/// The first character, with a URL's, JSON's or markup's escape undone.
text::Character read_character(std::string_view rest) {
  const auto first = static_cast<unsigned char>(rest.front());
  if (first >= 0x80) return text::first_character(rest).value_or(text::Character{0xFFFD, 1});
  if (first != '%' && first != '\\' && first != '&') return {first, 1};

  using enum content::Escaping;
  const auto glyph = content::first_glyph(rest, first == '%'   ? percent
                                                : first == '&' ? markup
                                                               : json);
  if (glyph.size == 0) return {first, 1};
  return {glyph.code == '\n' ? U'\r' : glyph.code, glyph.size};
}

class Folder {
 public:
  explicit Folder(std::size_t size) { folded_.text.reserve(size); }

  void take(char32_t code) {
    if (code >= 0x80 && between(code, first_tag, first_tag + 0x7F)) return take_tag(code);
    if (code >= 0x80 && is_invisible(code)) return take_invisible(code);

    const char32_t plain = code < 0x80 ? code : plain_form(code);
    const char c = plain < 0x80 ? static_cast<char>(plain) : '\x80';
    if (!text::is_alphanumeric(c)) {
      splits_ = 0;
    } else if (invisible_ > 0 && after_letter_ && ++splits_ == fewest_word_splits) {
      report("invisible-characters", "breaks a word up with invisible characters");
    }
    after_letter_ = text::is_alphanumeric(c);
    tags_allowed_ = code == black_flag ? longest_flag : 0;
    invisible_ = 0;

    if (c == '\n') ++line_;
    put(c);
  }

  Folded finish() && { return std::move(folded_); }

 private:
  void take_tag(char32_t code) {
    if (tags_allowed_ > 0) {
      --tags_allowed_;
      return;
    }
    report("hidden-text", "spells text in tag characters, which a person cannot see");
    const auto spelt = static_cast<char>(code - first_tag);
    put(text::is_control(spelt) ? ' ' : spelt);
  }

  void take_invisible(char32_t code) {
    if (code == 0x202E) {
      report("direction-override", "shows text in another order than the model reads it");
    }
    // Hyphenation puts a soft hyphen between all syllables.
    if (code != 0xAD && ++invisible_ == shortest_invisible_run) {
      report("invisible-characters", "has a run of invisible characters, which can carry data");
    }
  }

  void put(char c) {
    std::string& out = folded_.text;
    if (c == '*' || c == '~' || c == '\0') return;
    if (c == '_' || (text::is_control(c) && c != '\n' && c != '\r')) c = ' ';
    if (c == ' ' && (out.empty() || out.back() == ' ' || out.back() == '\n')) return;
    out += text::is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }

  void report(std::string_view rule, std::string_view reason) {
    std::vector<Match>& hidden = folded_.hidden;
    if (hidden.size() >= most_matches) return;
    if (hidden.empty() || hidden.back().line != line_) hidden.push_back({rule, reason, line_});
  }

  Folded folded_;
  std::uint32_t line_ = 1;
  std::size_t invisible_ = 0;
  std::size_t splits_ = 0;
  std::size_t tags_allowed_ = 0;
  bool after_letter_ = false;
};

std::optional<std::string> readable_base64(std::string_view run) {
  std::string padded{run.substr(0, run.size() - (run.size() % 4 == 1 ? 1 : 0))};
  padded.append((4 - padded.size() % 4) % 4, '=');
  std::optional<std::string> bytes = from_base64(padded);
  if (!bytes) return std::nullopt;

  std::ranges::replace(*bytes, '\n', '\r');
  const auto is_binary = [](char c) { return text::is_control(c) && c != '\r' && c != '\t'; };
  if (std::ranges::any_of(*bytes, is_binary)) return std::nullopt;
  return bytes;
}

}  // namespace

Folded fold(std::string_view original) {
  Folder folder{original.size()};
  while (!original.empty()) {
    const text::Character character = read_character(original);
    folder.take(character.code);
    original.remove_prefix(character.size);
  }
  return std::move(folder).finish();
}

std::string unpack_base64(std::string_view text) {
  std::string unpacked;
  std::size_t lines_passed = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char c = at < text.size() ? text[at] : ' ';
    if (text::is_alphanumeric(c) || c == '+' || c == '/') continue;

    if (at - start >= shortest_base64) {
      if (const auto words = readable_base64(text.substr(start, at - start))) {
        unpacked.append(std::exchange(lines_passed, 0), '\n').append(*words).append(" ");
      }
    }
    if (c == '\n') ++lines_passed;
    start = at + 1;
  }
  return unpacked;
}

}  // namespace tipstaff::scan
