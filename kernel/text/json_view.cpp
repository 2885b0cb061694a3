#include "kernel/text/json_view.hpp"

#include <fmt/format.h>

#include <boost/json/parse.hpp>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::text {
namespace {

constexpr std::string_view json_space = " \t\r\n";
constexpr std::size_t deepest_json = 256;

bool escapes_surrogate(std::string_view json, std::size_t at, std::string_view third_digits) {
  return at + 6 <= json.size() && json.substr(at, 2) == "\\u" &&
         has_any_of(json.substr(at + 2, 1), "dD") &&
         has_any_of(json.substr(at + 3, 1), third_digits) && is_hex_digit(json[at + 4]) &&
         is_hex_digit(json[at + 5]);
}

/// JavaScript writes half a pair when it cuts a string short, and Boost refuses that.
std::string without_lone_surrogates(std::string_view json) {
  constexpr std::string_view high = "89abAB";
  constexpr std::string_view low = "cdefCDEF";

  std::string mended{json};
  for (auto at = json.find('\\'); at != std::string_view::npos; at = json.find('\\', at + 2)) {
    if (escapes_surrogate(json, at, high) && escapes_surrogate(json, at + 6, low)) {
      at += 6;
    } else if (escapes_surrogate(json, at, high) || escapes_surrogate(json, at, low)) {
      mended.replace(at + 2, 4, "fffd");
    }
  }
  return mended;
}

/// The length of the value that valid `json` starts with.
std::size_t value_length(std::string_view json) {
  if (!has_any_of(json.substr(0, 1), "\"[{")) return json.find_first_of(",]} \t\r\n");

  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0;; ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;

    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    if (depth == 0) return at + 1;
  }
}

}  // namespace

Result<JsonView> JsonView::parse(std::string_view json) {
  boost::json::error_code error;
  boost::json::parse_options options;
  options.max_depth = deepest_json;
  boost::json::parse(without_lone_surrogates(json), error, {}, options);
  if (error) return failure("it is not JSON: " + error.message());

  json.remove_prefix(json.find_first_not_of(json_space));
  return JsonView{json.substr(0, json.find_last_not_of(json_space) + 1)};
}

std::vector<JsonView> JsonView::parts() const {
  std::vector<JsonView> found;
  for (std::string_view rest = raw_.substr(1);;) {
    rest.remove_prefix(rest.find_first_not_of(",: \t\r\n"));
    if (rest.size() == 1) return found;
    found.push_back(JsonView{rest.substr(0, value_length(rest))});
    rest.remove_prefix(found.back().raw_.size());
  }
}

std::string JsonView::string() const {
  if (!is_string()) return {};
  if (raw_.find('\\') == std::string_view::npos) {
    return std::string{raw_.substr(1, raw_.size() - 2)};
  }
  return std::string{boost::json::parse(without_lone_surrogates(raw_)).get_string().subview()};
}

std::vector<JsonView> JsonView::items() const {
  return is_array() ? parts() : std::vector<JsonView>{};
}

std::vector<JsonView::Member> JsonView::members() const {
  std::vector<Member> found;
  const std::vector<JsonView> all = is_object() ? parts() : std::vector<JsonView>{};
  for (std::size_t at = 0; at < all.size(); at += 2) {
    found.emplace_back(all[at].string(), all[at + 1]);
  }
  return found;
}

JsonView JsonView::operator[](std::string_view key) const {
  JsonView last;
  for (const auto& [name, value] : members()) {
    if (name == key) last = value;
  }
  return last;
}

std::string JsonView::with(std::string_view key, std::string_view value) const {
  std::vector<std::string> written;
  bool replaced = false;
  for (const auto& [name, old] : members()) {
    written.push_back(fmt::format("{}:{}", json_string(name), name == key ? value : old.raw_));
    replaced = replaced || name == key;
  }
  if (!replaced) written.push_back(fmt::format("{}:{}", json_string(key), value));
  return fmt::format("{{{}}}", fmt::join(written, ","));
}

std::string JsonView::indented(std::size_t depth) const {
  const std::string margin(2 * depth, ' ');
  std::vector<std::string> lines;
  for (const auto& [name, value] : members()) {
    lines.push_back(
        fmt::format("{}  {}: {}", margin, json_string(name), value.indented(depth + 1)));
  }
  for (const JsonView& item : items()) {
    lines.push_back(fmt::format("{}  {}", margin, item.indented(depth + 1)));
  }
  if (lines.empty()) return std::string{raw_};
  return fmt::format("{}\n{}\n{}{}", raw_.front(), fmt::join(lines, ",\n"), margin, raw_.back());
}

std::string json_array(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace tipstaff::text
