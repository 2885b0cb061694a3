#include "kernel/skill/front_matter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "kernel/skill/folder.hpp"

namespace tipstaff::skill {
namespace {

constexpr std::size_t longest_front_matter = 64 * kibibyte;

tl::unexpected<Remark> unreadable(std::size_t line, std::string message) {
  return tl::unexpected<Remark>{{static_cast<std::uint32_t>(line), std::move(message)}};
}

tl::expected<YAML::Node, Remark> load_lines(const std::vector<std::string>& lines) {
  try {
    return YAML::Load(fmt::format("{}\n", fmt::join(lines, "\n")));
  } catch (const YAML::Exception& error) {
    return unreadable(std::min<std::size_t>(error.mark.line + 1, lines.size()),
                      "the front matter is not valid YAML: " + error.msg);
  }
}

/// Authors write `description: Use when: ...` and `argument-hint: [a] [b]`, and harnesses take them
/// as text. Only values that declare no need are quoted, so that no need is ever guessed at.
void quote_free_text(std::vector<std::string>& lines) {
  static const RE2 entry{R"((name|description|summary|title|when.to.use|argument.hint|usage|)"
                         R"(compatibility|license|author|allowed.tools):[ \t]+([^|>\s].*))",
                         RE2::Latin1};
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string key;
    std::string value;
    if (!RE2::FullMatch(lines[at], entry, &key, &value)) continue;

    std::vector<std::string> written{lines[at]};
    std::size_t end = at + 1;
    for (; end < lines.size() && lines[end].starts_with(' '); ++end) {
      written.push_back(lines[end]);
      value += "\n" + lines[end];
    }
    if (load_lines(written)) continue;

    static const RE2 apostrophe{"'", RE2::Latin1};
    RE2::GlobalReplace(&value, apostrophe, "''");
    std::string_view quoted = value += "'";
    lines[at] = fmt::format("{}: '{}", key, take_line(quoted));
    while (at + 1 < end) {
      lines[++at] = take_line(quoted);
    }
  }
}

bool is_rule_of(std::string_view line, std::string_view marks) {
  return line.substr(0, line.find_last_not_of(" \t") + 1) == marks;
}

}  // namespace

tl::expected<YAML::Node, Remark> parse_front_matter(std::string_view skill_md) {
  if (skill_md.substr(0, 8).find('\0') != std::string_view::npos) {
    return unreadable(1, "the file is not UTF-8, and may be UTF-16. Save it as UTF-8");
  }
  while (skill_md.starts_with("\xEF\xBB\xBF")) {
    skill_md.remove_prefix(3);
  }

  std::vector<std::string> lines;
  std::string_view rest = skill_md.substr(0, longest_front_matter);
  std::string_view line;
  while (is_rule_of(line, "") && !rest.empty()) {
    line = take_line(rest);
    lines.emplace_back();
  }
  if (!is_rule_of(line, "---")) return YAML::Node{YAML::NodeType::Map};

  const std::size_t opening = lines.size();
  for (line = take_line(rest); !is_rule_of(line, "---") && !is_rule_of(line, "...");
       line = take_line(rest)) {
    if (rest.empty()) {
      return unreadable(opening, "the front matter has no closing line of --- within 64 KiB");
    }
    lines.emplace_back(line);
  }

  quote_free_text(lines);
  auto root = load_lines(lines);
  const auto spaced = std::ranges::find_if(
      lines, [](const std::string& one) { return one.find("\xC2\xA0") != std::string::npos; });
  if (!root && spaced != lines.end()) {
    root.error().message += fmt::format(". Line {} has a no-break space, which is no space to YAML",
                                        spaced - lines.begin() + 1);
  }
  if (!root || root->IsMap()) return root;
  if (root->IsNull()) return YAML::Node{YAML::NodeType::Map};
  return unreadable(opening + 1, "the front matter is not a list of `key: value` lines");
}

}  // namespace tipstaff::skill
