#include "kernel/browser/message.hpp"

#include <fmt/core.h>

#include <charconv>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace tipstaff::browser {
namespace {

/// Chromium's own bound is lower.
constexpr std::size_t deepest_message = 512;
constexpr std::size_t unit_escape_size = 6;

/// The UTF-16 unit of a "\uXXXX" that begins at `at`, or zero.
unsigned escaped_unit(std::string_view text, std::size_t at) {
  if (at + unit_escape_size > text.size() || text.substr(at, 2) != "\\u") return 0;
  unsigned unit = 0;
  std::from_chars(text.data() + at + 2, text.data() + at + unit_escape_size, unit, 16);
  return unit;
}

}  // namespace

std::string_view text_at(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  if (value == nullptr || !value->is_string()) return {};
  return value->get_string();
}

double number_at(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  return value != nullptr && value->is_number() ? value->to_number<double>() : 0;
}

bool flag_at(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  return value != nullptr && value->is_bool() && value->get_bool();
}

const json::object& object_of(const json::value& value) {
  static const json::object none;
  return value.is_object() ? value.get_object() : none;
}

const json::object& object_at(const json::object& object, std::string_view key) {
  static const json::value none;
  const json::value* value = object.if_contains(key);
  return object_of(value == nullptr ? none : *value);
}

const json::array& array_at(const json::object& object, std::string_view key) {
  static const json::array none;
  const json::value* value = object.if_contains(key);
  return value != nullptr && value->is_array() ? value->get_array() : none;
}

std::optional<std::int64_t> CdpMessage::id() const {
  const json::value* value = body.if_contains("id");
  if (value == nullptr || !value->is_int64()) return std::nullopt;
  return value->get_int64();
}

std::string without_lone_surrogates(std::string text) {
  const auto is_high = [](unsigned unit) { return unit >> 10 == 0xD800 >> 10; };
  const auto is_low = [](unsigned unit) { return unit >> 10 == 0xDC00 >> 10; };

  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const unsigned unit = escaped_unit(text, at);
    if (is_high(unit) && is_low(escaped_unit(text, at + unit_escape_size))) {
      at += unit_escape_size;
    } else if (is_high(unit) || is_low(unit)) {
      text.replace(at, unit_escape_size, "\\ufffd");
    }
  }
  return text;
}

Result<CdpMessage> parse_message(std::string text) {
  json::parse_options options;
  options.max_depth = deepest_message;

  json::error_code error;
  json::value value = json::parse(text, error, {}, options);
  if (error) value = json::parse(without_lone_surrogates(text), error, {}, options);
  if (error) return failure("the message is not JSON: " + error.message());
  if (!value.is_object()) return failure("the message is not a JSON object");
  return CdpMessage{std::move(text), std::move(value.get_object())};
}

std::string in_session(std::string_view text, std::string_view session) {
  return fmt::format(R"({},"sessionId":"{}"}})", text.substr(0, text.rfind('}')), session);
}

std::string without_session(const CdpMessage& message) {
  const std::string ending = in_session("}", message.session());
  if (message.text.ends_with(ending)) {
    return message.text.substr(0, message.text.size() - ending.size()) + '}';
  }
  json::object body = message.body;
  body.erase("sessionId");
  return json::serialize(body);
}

}  // namespace tipstaff::browser
