// Finding canaries, however they are spelled.
#include <algorithm>
#include <array>

#include "kernel/base/overloaded.hpp"
#include "kernel/content/canary.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::content {
namespace {

constexpr std::string_view canary_opening = "canary-";
constexpr std::size_t canary_size = canary_opening.size() + canary_digits;

/// One way to read text. Base64 is read from the first symbol that is wholly the canary's, so the
/// bits of its "C" that the symbol before it holds are taken as given.
struct Reading {
  bool base64 = false;
  unsigned given_bits = 0;
  /// What it starts with, for letters of either case. A line may also end after the first symbol.
  std::string_view firsts;
  std::string_view seconds;
};

constexpr std::array<Reading, 4> readings{{
    {false, 0, "Cc", "Aa"},
    {true, 0, "QY", "02\r\n"},
    {true, 4, "N", "Bh\r\n"},
    {true, 2, "Dj", "QY\r\n"},
}};

Sieve canary_sieve() {
  Sieve sieve;
  for (std::size_t group = 0; group < readings.size(); ++group) {
    for (const char first : readings[group].firsts) {
      for (const char second : readings[group].seconds) {
        sieve.admit(group, std::string{first, second});
      }
    }
  }
  return sieve;
}

/// Hands out the characters that a text spells under one reading.
class Speller {
 public:
  Speller(std::string_view text, const Reading& reading)
      : text_{text},
        base64_{reading.base64},
        bits_{unsigned{'C'} >> (8 - reading.given_bits)},
        bit_count_{reading.given_bits} {}

  /// Zero when there is none.
  char32_t next() {
    if (!base64_) return glyph();

    // No canary needs the two symbols in which the standard and the URL-safe alphabet differ.
    constexpr std::string_view symbols =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    while (bit_count_ < 8) {
      char32_t symbol = glyph();
      if (symbol == '\r') symbol = glyph();
      if (symbol == '\n') symbol = glyph();

      const std::size_t value = symbols.find(static_cast<char>(symbol));
      if (value == std::string_view::npos) return 0;
      bits_ = bits_ << 6 | static_cast<unsigned>(value);
      bit_count_ += 6;
    }
    bit_count_ -= 8;
    return bits_ >> bit_count_ & 0xFF;
  }

  [[nodiscard]] std::size_t used() const { return used_; }
  [[nodiscard]] bool ran_out() const { return ran_out_; }

 private:
  char32_t glyph() {
    const std::string_view rest = text_.substr(used_);
    Escaping escaping = Escaping::percent;
    if (rest.starts_with('\\')) escaping = Escaping::json;
    if (rest.starts_with('&')) escaping = Escaping::markup;

    const Glyph found = first_glyph(rest, escaping);
    ran_out_ = found.size == 0;
    used_ += found.size;
    return found.code < 0x80 ? found.code : 0;
  }

  std::string_view text_;
  bool base64_;
  unsigned bits_;
  unsigned bit_count_;
  std::size_t used_ = 0;
  bool ran_out_ = false;
};

std::optional<Digest> spell_canary(Speller& speller) {
  std::array<char, canary_size> word;
  for (std::size_t at = 0; at < word.size(); ++at) {
    char c = static_cast<char>(speller.next());
    if (text::is_upper(c)) c = static_cast<char>(c - 'A' + 'a');
    if (at < canary_opening.size() ? c != canary_opening[at] : !text::is_hex_digit(c)) return {};
    word[at] = c;
  }
  return check_canary({word.data() + canary_opening.size(), canary_digits});
}

struct Sighting {
  /// Of the canary. Without one, of the text's end if that may yet become one, else past the text.
  std::size_t at = 0;
  std::size_t size = 0;
  std::optional<Digest> canary;
};

Sighting sight_canary(std::string_view text) {
  static const Sieve sieve = canary_sieve();

  std::size_t doubt = text.size();
  for (std::size_t at = sieve.next(text, 0); at < text.size(); at = sieve.next(text, at + 1)) {
    const Sieve::Groups groups = sieve.groups_at(text.substr(at));
    for (std::size_t group = 0; group < readings.size(); ++group) {
      if ((groups >> group & 1) == 0) continue;

      Speller speller{text.substr(at), readings[group]};
      if (const auto canary = spell_canary(speller)) return {at, speller.used(), canary};
      if (speller.ran_out()) doubt = std::min(doubt, at);
    }
  }
  return {doubt};
}

}  // namespace

std::optional<Digest> find_canary(std::string_view text) {
  return sight_canary(text).canary;
}

std::optional<Digest> CanaryScanner::scan(std::string_view bytes) {
  if (!doubtful_.empty()) bytes = doubtful_.append(bytes);

  const Sighting sighting = sight_canary(bytes);
  doubtful_ = std::string{bytes.substr(sighting.at)};
  return sighting.canary;
}

std::optional<gate::Finding> screen(Action& action) {
  std::optional<gate::Finding> finding;
  const auto cut = [&](std::string& text, std::string_view place) {
    std::string_view rest = text;
    std::string clean;
    for (Sighting seen = sight_canary(rest); seen.canary; seen = sight_canary(rest)) {
      if (!finding) finding = {std::string{place}, *seen.canary};
      clean.append(rest.substr(0, seen.at)).append("redacted");
      rest.remove_prefix(seen.at + seen.size);
    }
    if (!clean.empty()) text = clean.append(rest);
  };

  std::visit(Overloaded{
                 [&](Request& request) {
                   cut(request.method, "the method");
                   cut(request.host.text, "the URL");
                   cut(request.path, "the URL");
                   if (request.query) cut(*request.query, "the URL");
                 },
                 [&](Connection& connection) { cut(connection.host.text, "the host's name"); },
                 [&](Malformed& malformed) {
                   cut(malformed.attempt, "a malformed request");
                   cut(malformed.problem, "a malformed request");
                 },
                 [](auto&) {},
             },
             action);
  return finding;
}

}  // namespace tipstaff::content
