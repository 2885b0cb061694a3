#include "kernel/tool/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::tool {
namespace {

/// As a key, a kind or a media type is. The shape of an output depends on those.
bool is_label(std::string_view string) {
  constexpr std::size_t longest_word = 32;
  return string.size() <= longest_word && !text::has_any_of(string, " \t\r\n");
}

bool is_markup(std::string_view key, std::string_view value) {
  if (key == "type" || key == "mimeType" || key == "resultType") return is_label(value);

  const auto is_base64 = [](char c) {
    return text::is_alphanumeric(c) || c == '+' || c == '/' || c == '=';
  };
  return (key == "data" || key == "blob") && std::ranges::all_of(value, is_base64);
}

struct Reading {
  std::set<std::string> seen;
  std::string all;

  void add(const std::string& string) {
    if (string.empty() || !seen.insert(string).second) return;
    if (!all.empty()) all += '\n';
    all += string;
  }

  void walk(const text::JsonView& value) {
    add(value.string());
    for (const text::JsonView& item : value.items()) {
      walk(item);
    }
    for (const auto& [key, member] : value.members()) {
      if (!is_label(key)) add(key);
      if (!member.is_string() || !is_markup(key, member.string())) walk(member);
    }
  }
};

std::string blank_strings(const text::JsonView& value, std::string& notice) {
  std::vector<std::string> parts;
  for (const text::JsonView& item : value.items()) {
    parts.push_back(blank_strings(item, notice));
  }
  for (const auto& [key, member] : value.members()) {
    if (is_label(key)) parts.push_back(json_string(key) + ":" + blank_strings(member, notice));
  }

  if (value.is_array()) return text::json_array(parts);
  if (value.is_object()) return fmt::format("{{{}}}", fmt::join(parts, ","));
  return is_label(value.string()) ? std::string{value.raw()}
                                  : json_string(std::exchange(notice, {}));
}

}  // namespace

std::string readable_text(const text::JsonView& output) {
  Reading reading;
  reading.walk(output);
  return std::move(reading.all);
}

std::string blanked(const text::JsonView& output, std::string notice) {
  return blank_strings(output, notice);
}

}  // namespace tipstaff::tool
