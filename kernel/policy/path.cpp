#include "kernel/policy/path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff::policy {
namespace {

// Behind a server that decodes, "?", "#" and NUL can end the path.
constexpr std::string_view word_separators{"/\\;?#\0", 6};

/// The byte of `text`, if it is exactly `mark` and two hexadecimal digits.
std::optional<char> escaped_byte(std::string_view text, std::string_view mark) {
  if (text.size() != mark.size() + 2 || !text.starts_with(mark)) return std::nullopt;

  const std::string_view digits = text.substr(mark.size());
  if (!std::ranges::all_of(digits, text::is_hex_digit)) return std::nullopt;

  unsigned char byte = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
  return static_cast<char>(byte);
}

std::string decode_once(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte = escaped_byte(text.substr(0, 3), "%");
    decoded += byte.value_or(text.front());
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

/// Unicode normalisation turns a full-width form, U+FF01 to U+FF5E, into its ASCII twin.
bool narrow_ending(std::string& bytes) {
  if (bytes.size() < 3) return false;

  const auto last = text::first_character(std::string_view{bytes}.substr(bytes.size() - 3));
  if (!last || last->code < 0xFF01 || last->code > 0xFF5E) return false;
  bytes.replace(bytes.size() - 3, 3, 1, static_cast<char>(last->code - 0xFF01 + '!'));
  return true;
}

/// Replaces an escape that ends `text` by its byte: %2e, IIS's %u002e, or overlong UTF-8.
bool decode_ending(std::string& text) {
  for (const std::string_view mark : {"%", "%u00", "%U00"}) {
    const std::size_t size = mark.size() + 2;
    if (text.size() < size) break;

    if (const auto byte = escaped_byte(std::string_view{text}.substr(text.size() - size), mark)) {
      text.replace(text.size() - size, size, 1, *byte);
      return true;
    }
  }

  if (text.size() < 2) return false;
  const auto lead = static_cast<unsigned char>(text[text.size() - 2]);
  const auto last = static_cast<unsigned char>(text.back());
  if ((lead & 0xFEU) != 0xC0U || (last & 0xC0U) != 0x80U) return false;
  text.replace(text.size() - 2, 2, 1, static_cast<char>((lead & 1U) << 6U | (last & 0x3FU)));
  return true;
}

/// In one pass, however many times the text was encoded.
std::string decode_fully(std::string_view text) {
  const auto is_ordinary = [](char c) { return c != '%' && static_cast<unsigned char>(c) < 0x80; };
  if (std::ranges::all_of(text, is_ordinary)) return std::string{text};

  std::string decoded;
  for (const char c : text) {
    decoded += c;
    while (decode_ending(decoded) || narrow_ending(decoded)) {
    }

    // URL parsers drop tabs and line breaks.
    if (decoded.back() != '\0' && text::is_control(decoded.back())) decoded.pop_back();
  }
  return decoded;
}

/// Windows ignores dots and spaces that end a name, and some routers trim each segment.
std::string_view trim_word(std::string_view word) {
  word = word.substr(0, word.find_last_not_of(". ") + 1);
  word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
  return word;
}

/// Takes "/segment" off `path`, and gives it without the slash.
std::string_view take_segment(std::string_view& path) {
  const std::string_view segment = path.substr(1, path.find('/', 1) - 1);
  path.remove_prefix(segment.size() + 1);
  return segment;
}

}  // namespace

LoosePath loosen(std::string_view path) {
  const std::string decoded = text::lower_case(decode_fully(path));

  LoosePath loose;
  std::optional<std::size_t> first_parameter;
  for (std::size_t start = 0; start < decoded.size();) {
    const std::size_t end = std::min(decoded.find_first_of(word_separators, start), decoded.size());
    const std::string_view piece = std::string_view{decoded}.substr(start, end - start);
    start = end + 1;

    if (const std::string_view word = trim_word(piece); !word.empty()) {
      loose.words.emplace_back(word);
    } else if (std::ranges::count(piece, '.') >= 2) {
      loose.climbs = true;
    }
    if (decoded[end] == ';' && !first_parameter) first_parameter = loose.words.size();
  }

  // To a URL parser, "//a/b" is the path /b on the host a.
  const bool names_a_host = decoded.size() > 1 && (decoded[1] == '/' || decoded[1] == '\\');
  loose.kept = loose.climbs || names_a_host ? 0 : first_parameter.value_or(loose.words.size());
  return loose;
}

Result<PathPrefix> parse_prefix(std::string_view text) {
  const auto refuse = [text](std::string_view cause) {
    return failure(fmt::format("{} {}", text::quote(text), cause));
  };
  if (!text.starts_with('/')) return refuse("must start with /");
  if (text::has_any_of(text, "*")) {
    return refuse(R"(has a wildcard; a path is a prefix, so "/docs" covers all that is under it)");
  }
  if (text::has_any_of(text, "?#")) return refuse("has a query or fragment, which no rule judges");
  if (text::has_any_of(text, "\\")) return refuse("has a backslash; divide a path with /");
  if (text.ends_with(' ') || std::ranges::any_of(text, text::is_control)) {
    return refuse("has a stray space or control character");
  }

  LoosePath loose = loosen(text);
  if (loose.climbs) return refuse(R"(has ".." in it)");

  PathPrefix prefix{.words = std::move(loose.words)};
  for (std::string_view rest = text; rest.size() > 1;) {
    const std::string_view segment = take_segment(rest);
    if (segment.empty() || segment == ".") return refuse(R"(has an empty or "." segment)");
    prefix.segments.push_back(decode_once(segment));
  }
  return prefix;
}

bool surely_under(const PathPrefix& prefix, std::string_view path, const LoosePath& loose) {
  if (loose.climbs) return prefix.segments.empty();

  for (const std::string& segment : prefix.segments) {
    if (!path.starts_with('/') || decode_once(take_segment(path)) != segment) return false;
  }
  return true;
}

}  // namespace tipstaff::policy
