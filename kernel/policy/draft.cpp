#include "kernel/policy/draft.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/action/canonical_json.hpp"
#include "kernel/policy/path.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::policy {
namespace {

constexpr std::size_t widest_list = 88;
constexpr std::size_t longest_comment = 300;
constexpr std::size_t most_named_segments = 12;
constexpr std::size_t longest_named_segment = 200;

std::string percent_encoded(std::string_view segment) {
  std::string encoded;
  for (const char c : segment) {
    if (text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "/-._~!$&'()+,;=:@%")) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace

std::string to_toml(const DraftRule& rule) {
  std::string toml = "\n";
  if (!rule.comment.empty()) toml += toml_comment(rule.comment);
  toml += fmt::format("[[network.rule]]\nhost = {}\n", toml_string(rule.host.text));

  if (!rule.ports.empty()) toml += fmt::format("ports = [{}]\n", fmt::join(rule.ports, ", "));
  if (!rule.methods.empty()) toml += fmt::format("methods = {}\n", toml_list(rule.methods));
  if (!rule.paths.empty()) toml += fmt::format("paths = {}\n", toml_list(rule.paths));
  toml += fmt::format("action = {}\n", toml_string(rule.action));
  if (rule.clean_only) toml += "clean_only = true\n";
  return toml;
}

std::string toml_comment(std::string_view text) {
  return fmt::format("# {}\n", text::printable(text, longest_comment));
}

std::string toml_string(std::string_view text) {
  // Once nothing but quotes and backslashes needs escaping, a JSON string is a TOML string.
  return json_string(text::printable(text));
}

std::string toml_list(const std::vector<std::string>& texts) {
  std::vector<std::string> strings(texts.size());
  std::ranges::transform(texts, strings.begin(), toml_string);

  std::string line = fmt::format("[{}]", fmt::join(strings, ", "));
  if (line.size() <= widest_list) return line;
  return fmt::format("[\n  {},\n]", fmt::join(strings, ",\n  "));
}

std::vector<std::string> nameable_segments(std::string_view path) {
  std::vector<std::string> segments;
  while (path.starts_with('/') && segments.size() < most_named_segments) {
    const std::string_view segment = path.substr(0, path.find('/', 1));
    path.remove_prefix(segment.size());

    std::string encoded = percent_encoded(segment);
    if (segment == "/" || segment.size() > longest_named_segment || !parse_prefix(encoded)) break;
    segments.push_back(std::move(encoded));
  }
  return segments;
}

}  // namespace tipstaff::policy
