#include "adapters/prax/body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <boost/json/stream_parser.hpp>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/printable.hpp"
#include "kernel/text/spelling.hpp"

namespace tipstaff::prax {
namespace {

using boost::json::value;

constexpr std::size_t most_fields = 256;
constexpr double year_in_seconds = 365.0 * 24 * 3600;

bool is_text(const value& one) {
  return one.is_string();
}

/// Takes one value from the front of `rest`, and the sign that follows it.
Result<std::pair<std::string_view, value>> take_value(std::string_view& rest, std::size_t depth) {
  boost::json::parse_options options;
  options.max_depth = depth;
  boost::json::stream_parser parser{{}, options};

  boost::json::error_code error;
  const std::size_t size = parser.write_some(rest.data(), rest.size(), error);
  if (error || !parser.done()) return failure("the body cannot be read: " + error.message());

  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(std::min(size + 1, rest.size()));
  return std::pair{taken, parser.release()};
}

}  // namespace

Result<Body> Body::parse(std::string_view text, const Limits& limits) {
  // The body is one level around a call's arguments, and it is those that the limit is for.
  Limits bounds = limits;
  ++bounds.json_depth;
  const Result<std::string> canonical = canonical_json(text.empty() ? "{}" : text, bounds);
  if (!canonical) return failure("the body is refused: " + canonical.error());
  if (!canonical->starts_with('{')) return failure("the body is not a JSON object");

  Body body;
  for (std::string_view rest = std::string_view{*canonical}.substr(1); rest.starts_with('"');) {
    if (body.fields_.size() == most_fields) return failure("the body has too many fields");

    const auto name = take_value(rest, bounds.json_depth);
    auto field = name ? take_value(rest, bounds.json_depth) : name;
    if (!field) return failure(field.error());
    body.fields_.emplace(name->second.get_string().subview(),
                         Field{std::string{field->first}, std::move(field->second)});
  }
  return body;
}

std::optional<std::string> Body::text(std::string_view name) {
  const Field* field = find(name, is_text, "a string");
  if (field == nullptr) return std::nullopt;
  return std::string{field->value.get_string()};
}

std::optional<bool> Body::flag(std::string_view name) {
  const Field* field = find(name, [](const value& one) { return one.is_bool(); }, "true or false");
  if (field == nullptr) return std::nullopt;
  return field->value.get_bool();
}

std::optional<std::size_t> Body::count(std::string_view name) {
  const auto fits = [](const value& one) { return one.is_int64() && one.get_int64() >= 0; };
  const Field* field = find(name, fits, "a whole number, zero or more");
  if (field == nullptr) return std::nullopt;
  return field->value.to_number<std::size_t>();
}

std::vector<std::string> Body::texts(std::string_view name) {
  const auto fits = [](const value& one) {
    return one.is_array() && std::ranges::all_of(one.get_array(), is_text);
  };
  std::vector<std::string> all;
  if (const Field* field = find(name, fits, "a list of strings")) {
    for (const value& one : field->value.get_array()) {
      all.emplace_back(one.get_string());
    }
  }
  return all;
}

std::map<std::string, std::string> Body::named_texts(std::string_view name) {
  const auto fits = [](const value& one) {
    const auto has_text = [](const auto& member) { return member.value().is_string(); };
    return one.is_object() && std::ranges::all_of(one.get_object(), has_text);
  };
  std::map<std::string, std::string> all;
  if (const Field* field = find(name, fits, "an object whose values are strings")) {
    for (const auto& member : field->value.get_object()) {
      all.emplace(member.key(), member.value().get_string().subview());
    }
  }
  return all;
}

std::optional<Duration> Body::seconds(std::string_view name) {
  const auto fits = [](const value& one) {
    return one.is_number() && one.to_number<double>() >= 0 &&
           one.to_number<double>() <= year_in_seconds;
  };
  const Field* field = find(name, fits, "a number of seconds, from zero to a year");
  if (field == nullptr) return std::nullopt;
  return std::chrono::ceil<Duration>(
      std::chrono::duration<double>{field->value.to_number<double>()});
}

std::optional<std::string> Body::object(std::string_view name) {
  const Field* field = find(name, [](const value& one) { return one.is_object(); }, "an object");
  if (field == nullptr) return std::nullopt;
  return field->canonical;
}

std::optional<std::string> Body::any(std::string_view name) {
  const Field* field = find(name, [](const value&) { return true; }, "");
  if (field == nullptr) return std::nullopt;
  return field->canonical;
}

std::string Body::required_text(std::string_view name) {
  require(name);
  return text(name).value_or("");
}

void Body::require(std::string_view name) {
  const auto found = fields_.find(name);
  if (found == fields_.end() || found->second.value.is_null()) refuse(name, "is required");
}

void Body::refuse(std::string_view name, std::string_view cause) {
  if (!mistake_) mistake_ = fmt::format("{} {}", text::quote(name), cause);
}

std::optional<std::string> Body::strict_mistake() const {
  for (const auto& [name, field] : fields_) {
    if (is_known(name)) continue;
    if (known_.empty()) return fmt::format("unknown field {}; this takes none", text::quote(name));

    const std::vector<std::string_view> known{known_.begin(), known_.end()};
    return fmt::format("unknown field {}; the nearest known one is \"{}\"", text::quote(name),
                       text::nearest(name, known).word);
  }
  return mistake_;
}

std::string Body::rest() const {
  std::vector<std::string> members;
  for (const auto& [name, field] : fields_) {
    if (!is_known(name)) members.push_back(json_string(name) + ":" + field.canonical);
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

const Body::Field* Body::find(std::string_view name, bool (*fits)(const value&),
                              std::string_view wanted) {
  known_.emplace_back(name);
  const auto found = fields_.find(name);
  if (found == fields_.end() || found->second.value.is_null()) return nullptr;
  if (fits(found->second.value)) return &found->second;

  refuse(name, fmt::format("must be {}", wanted));
  return nullptr;
}

bool Body::is_known(std::string_view name) const {
  return std::ranges::count(known_, name) > 0;
}

}  // namespace tipstaff::prax
