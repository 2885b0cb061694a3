#include "kernel/action/canonical_json.hpp"

#include <fmt/core.h>
#include <boost/json/basic_parser_impl.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/utf8.hpp"

namespace tipstaff {
namespace {

/// ECMAScript's Number::toString.
std::string json_number(double number) {
  if (number == 0) return "0";

  // The shortest digits that read back as the same double, as "d.ddde+xx".
  std::array<char, 32> buffer{};
  char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(number),
                                  std::chars_format::scientific)
                        .ptr;
  char* const mark = std::find(buffer.data(), end, 'e');
  const std::string mantissa{buffer.data(), mark};
  const int exponent = std::stoi(std::string{mark + 1, end});

  const std::string sign = number < 0 ? "-" : "";
  if (exponent < -6 || exponent > 20) return fmt::format("{}{}e{:+}", sign, mantissa, exponent);

  std::string digits = mantissa;
  std::erase(digits, '.');
  if (exponent < 0) {
    return sign + "0." + std::string(static_cast<std::size_t>(-exponent - 1), '0') + digits;
  }

  const std::size_t whole = static_cast<std::size_t>(exponent) + 1;
  if (digits.size() > whole) return sign + digits.insert(whole, ".");
  digits.resize(whole, '0');
  return sign + digits;
}

/// Orders UTF-8 as its UTF-16 would be: U+E000 to U+FFFF come after the supplementary planes.
struct Utf16Order {
  static unsigned rank(char c) {
    const unsigned byte = static_cast<unsigned char>(c);
    return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
  }

  bool operator()(const std::string& left, const std::string& right) const {
    return std::ranges::lexicographical_compare(left, right, {}, rank, rank);
  }
};

/// Boost.JSON's handler. A parsed tree would already have lost duplicate keys and long integers.
class CanonicalWriter {
 public:
  using Error = boost::system::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  std::string result;
  /// Why this handler stopped the parser, if it did.
  std::string problem;

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

  bool on_array_begin(Error&) { return open(false); }
  bool on_object_begin(Error&) { return open(true); }

  bool on_array_end(std::size_t, Error&) { return put("[" + close().elements + "]"); }

  bool on_object_end(std::size_t, Error&) {
    const Container object = close();
    std::string written = "{";
    for (const auto& [key, value] : object.members) {
      if (written.size() > 1) written += ',';
      written.append(json_string(key)).append(":").append(value);
    }
    written += '}';
    return put(std::move(written));
  }

  bool on_key_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_string_part(Text part, std::size_t, Error&) { return gather(part); }
  bool on_number_part(Text part, Error&) { return gather(part); }

  bool on_key(Text last, std::size_t, Error& error) {
    Container& object = open_.back();
    object.key = gathered(last);
    if (!object.members.contains(object.key)) return true;
    return stop(fmt::format("the JSON has the key {} twice", text::quote(object.key)), error);
  }

  bool on_string(Text last, std::size_t, Error&) { return put(json_string(gathered(last))); }
  bool on_int64(std::int64_t, Text last, Error& error) { return number(last, error); }
  bool on_uint64(std::uint64_t, Text last, Error& error) { return number(last, error); }
  bool on_double(double, Text last, Error& error) { return number(last, error); }
  bool on_bool(bool value, Error&) { return put(value ? "true" : "false"); }
  bool on_null(Error&) { return put("null"); }

 private:
  struct Container {
    bool is_object = false;
    std::string elements;
    std::map<std::string, std::string, Utf16Order> members;
    std::string key;
  };

  bool open(bool is_object) {
    open_.push_back({.is_object = is_object});
    return true;
  }

  Container close() {
    Container closed = std::move(open_.back());
    open_.pop_back();
    return closed;
  }

  bool put(std::string value) {
    if (open_.empty()) {
      result = std::move(value);
    } else if (Container& parent = open_.back(); parent.is_object) {
      parent.members.emplace(std::move(parent.key), std::move(value));
    } else {
      if (!parent.elements.empty()) parent.elements += ',';
      parent.elements += value;
    }
    return true;
  }

  bool gather(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }

  std::string gathered(Text last) {
    gather(last);
    return std::exchange(parts_, {});
  }

  // From the digits, because the parser's own conversion can be off in the last place.
  bool number(Text last, Error& error) {
    std::string digits = gathered(last);
    if (digits != "-0" && !text::has_any_of(digits, ".eE")) return put(std::move(digits));

    double value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc{}) {
      return stop(fmt::format("the JSON number {} is out of range", text::quote(digits)), error);
    }
    return put(json_number(value));
  }

  bool stop(std::string cause, Error& error) {
    problem = std::move(cause);
    error = boost::json::error::syntax;
    return false;
  }

  std::vector<Container> open_;
  std::string parts_;
};

void append_json_ascii(std::string& json, char c) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";

  if (c >= ' ' && c != '"' && c != '\\') {
    json += c;
  } else if (const std::size_t at = escaped.find(c); at != std::string_view::npos) {
    json += {'\\', letters[at]};
  } else {
    json += fmt::format("\\u{:04x}", static_cast<int>(c));
  }
}

}  // namespace

Result<std::string> canonical_json(std::string_view json, const Limits& limits) {
  if (json.size() > limits.tool_arguments) {
    return failure(fmt::format("the JSON is over the limit of {} bytes (limits.tool_arguments)",
                               limits.tool_arguments));
  }

  boost::json::parse_options options;
  options.max_depth = limits.json_depth;
  boost::json::basic_parser<CanonicalWriter> parser{options};

  boost::system::error_code error;
  const std::size_t used = parser.write_some(false, json.data(), json.size(), error);
  if (!parser.handler().problem.empty()) return failure(parser.handler().problem);
  if (error == boost::json::error::too_deep) {
    return failure(fmt::format("the JSON is nested over the limit of {} levels (limits.json_depth)",
                               limits.json_depth));
  }
  if (error) return failure(fmt::format("not valid JSON at byte {}: {}", used, error.message()));
  if (used < json.size()) return failure(fmt::format("text follows the JSON at byte {}", used));
  return std::move(parser.handler().result);
}

std::string json_string(std::string_view text) {
  std::string json;
  json.reserve(text.size() + 2);

  json += '"';
  while (!text.empty()) {
    const auto character = text::first_character(text);
    if (!character) {
      // A lone surrogate, which no valid text has, stands for the stray byte.
      json += fmt::format("\\udc{:02x}", static_cast<unsigned char>(text.front()));
    } else if (character->size == 1) {
      append_json_ascii(json, text.front());
    } else {
      json += text.substr(0, character->size);
    }
    text.remove_prefix(character ? character->size : 1);
  }
  json += '"';
  return json;
}

}  // namespace tipstaff
