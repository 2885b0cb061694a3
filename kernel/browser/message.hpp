// A message of the DevTools protocol (CDP).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include "kernel/base/result.hpp"

namespace tipstaff::browser {

namespace json = boost::json;

// A member that is absent, or of another type, reads as empty.
std::string_view text_at(const json::object& object, std::string_view key);
double number_at(const json::object& object, std::string_view key);
bool flag_at(const json::object& object, std::string_view key);
const json::object& object_at(const json::object& object, std::string_view key);
const json::array& array_at(const json::object& object, std::string_view key);
const json::object& object_of(const json::value& value);

struct CdpMessage {
  /// As it came. This is what is passed on, since writing `body` out can change a number's last
  /// bit.
  std::string text;
  json::object body;

  /// Empty for an event.
  [[nodiscard]] std::optional<std::int64_t> id() const;
  /// Empty for a reply.
  [[nodiscard]] std::string_view method() const { return text_at(body, "method"); }
  [[nodiscard]] std::string_view session() const { return text_at(body, "sessionId"); }
  [[nodiscard]] const json::object& params() const { return object_at(body, "params"); }
};

Result<CdpMessage> parse_message(std::string text);

/// `text` with each half of a surrogate pair that stands alone replaced by U+FFFD. A page's strings
/// may hold them, and JSON parsers refuse them.
std::string without_lone_surrogates(std::string text);

/// The text of a message that names no session, with that one added.
std::string in_session(std::string_view text, std::string_view session);

/// The text of a message from Chromium, with its session left out.
std::string without_session(const CdpMessage& message);

}  // namespace tipstaff::browser
