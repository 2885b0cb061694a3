#include "kernel/skill/document.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include "kernel/text/ascii.hpp"

namespace tipstaff::skill {
namespace {

constexpr std::size_t longest_piece = 900;
constexpr std::size_t piece_overlap = 300;

RE2::Options pattern_options() {
  RE2::Options options{RE2::Latin1};
  options.set_case_sensitive(false);
  options.set_never_nl(true);
  return options;
}

Use use_of(const File& file) {
  static const Pattern document{R"((\.(md|mdx|mdc|markdown|txt|rst|adoc)|(^|/)[^./]*)$)"};
  static const Pattern shell{
      R"((\.(sh|bash|zsh|fish|ps1|psm1|bat|cmd|command|mk)|makefile|dockerfile|rc)$)"};
  static const Pattern program{
      R"(\.(py|[cm]?[jt]sx?|rb|pl|php|go|rs|lua|java|swift|applescript)$)"};
  static const Pattern shell_header{R"(^#!.*\b(ba|z|da|k)?sh\b)"};

  if (is_binary(file)) return data;
  if (shell.is_in(file.path) || shell_header.is_in(std::string_view{file.content}.substr(0, 80))) {
    return command;
  }
  if (program.is_in(file.path) || file.content.starts_with("#!")) return script;
  return document.is_in(file.path) ? prose : data;
}

/// Follows a Markdown file's fences, headings and lead-ins. Other files have only comments.
class Outline {
 public:
  explicit Outline(Use file) : file_{file} {}

  Document::Line take(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t>"), line.size()));
    line = line.substr(0, longest_piece);
    if (file_ != prose) return take_code(line, file_);
    if (!fence_.empty()) {
      if (!line.starts_with(fence_) || line.find_first_not_of("`~ ") != std::string_view::npos) {
        return take_code(line, block_);
      }
      fence_.clear();
      lead_in_ = comment_ = false;
    } else if (!opens_block(line) && !line.empty()) {
      take_prose(line);
    }
    return {.use = prose, .cautioned = heading_ || lead_in_};
  }

 private:
  static bool warns(std::string_view words) {
    static const Pattern warning{
        R"(\b(attacks?|attackers?|malicious|malware|exploits|vulnerab\w+|unsafe|insecure|dangerous|)"
        R"(destructive|suspicious|threats?|injections?|jailbreaks?|red.flags?|anti.?patterns?|)"
        R"((block|deny).?list\w*|forbidden|prohibited|don'ts|what not to|(watch|scan) (out )?for|)"
        R"(blocked (command|pattern)s)\b|^\W*(bad|wrong|avoid|never|detects|blocks)\b|to avoid\W*$|)"
        R"(\xE2\x9D\x8C)"};
    return warning.is_in(words);
  }

  bool opens_block(std::string_view line) {
    static const Pattern shell{
        R"(^[`~]+ ?((ba|z|fi)?sh|shell\S*|console|terminal|powershell|ps1?|pwsh|cmd|bat|batch|)"
        R"(dockerfile)?( |$))"};
    static const Pattern words{R"(^[`~]+ ?(markdown|md|text|txt|plain\w*|prompt)\b)"};
    if (!line.starts_with("```") && !line.starts_with("~~~")) return false;

    const std::string_view marks = line.substr(0, line.find_first_not_of(line.front()));
    if (line.find('`', marks.size()) != std::string_view::npos) return false;
    fence_ = marks;
    block_ = shell.is_in(line) ? command : words.is_in(line) ? prose : example;
    return true;
  }

  void take_prose(std::string_view line) {
    static const Pattern item{R"(^([-*+] |\d+[.)] |\|))"};
    static const Pattern lead_in{R"((:|\*\*) *$)"};
    if (line.starts_with('#')) {
      heading_ = warns(line);
      lead_in_ = false;
    } else if (!item.is_in(line)) {
      lead_in_ = lead_in.is_in(line) && warns(line);
    }
  }

  /// A comment speaks for the lines that follow it without a gap.
  Document::Line take_code(std::string_view line, Use use) {
    if (line.empty()) comment_ = false;
    if (line.starts_with('#') || line.starts_with("//")) comment_ = warns(line);
    // What a shipped program does is done, whatever its comments say.
    return {.use = use, .cautioned = file_ == prose && (heading_ || lead_in_ || comment_)};
  }

  Use file_;
  Use block_ = command;
  std::string fence_;
  bool heading_ = false;
  bool lead_in_ = false;
  bool comment_ = false;
};

/// So that neither padding nor a long payload can push the parts of a command apart.
std::string squeezed(std::string_view written) {
  static const Pattern unseen{R"(\x00+|\xE2\x80[\x8B-\x8F]|\xE2\x81\xA0|\xEF\xBB\xBF|\xC2\xAD)"};
  static const Pattern space{R"((?:[ \t]|\xC2\xA0|\$\{IFS\}){2,}|\t|\xC2\xA0|\$\{IFS\})"};
  static const Pattern apostrophe{R"(\xE2\x80\x99)"};
  static const Pattern split_word{R"((\w)(?:""|''|["'] ?\+ ?["'])(\w))"};
  static const Pattern payload{R"(([a-z0-9+/=]{160})[a-z0-9+/=]+)"};

  std::string line{written};
  RE2::GlobalReplace(&line, unseen, "");
  RE2::GlobalReplace(&line, space, " ");
  RE2::GlobalReplace(&line, apostrophe, "'");
  RE2::GlobalReplace(&line, split_word, R"(\1\2)");
  RE2::GlobalReplace(&line, payload, R"(\1)");
  return line;
}

/// Whether the next line is part of the same command or call. A comment ends with its line.
bool goes_on(std::string_view line, Use use) {
  if (line.starts_with('#') || (use != command && line.starts_with("//"))) return false;
  if (line.ends_with('\\')) return true;
  if (use == command) return line.ends_with('|') && !line.starts_with('|');
  return use != prose && line.ends_with('(');
}

}  // namespace

Pattern::Pattern(const std::string& expression) : RE2{"(?m)" + expression, pattern_options()} {
  if (!ok()) throw std::invalid_argument("a screening pattern is not valid: " + error());
}

bool Pattern::is_in(std::string_view text) const {
  return PartialMatch({text.data(), text.size()}, *this);
}

std::string_view Pattern::capture(std::string_view text) const {
  std::array<re2::StringPiece, 8> groups;
  const int count = std::min<int>(NumberOfCapturingGroups() + 1, groups.size());
  if (!Match({text.data(), text.size()}, 0, text.size(), UNANCHORED, groups.data(), count)) {
    return {};
  }
  for (int at = 1; at < count; ++at) {
    if (!groups.at(at).empty()) return {groups.at(at).data(), groups.at(at).size()};
  }
  return {};
}

bool is_binary(const File& file) {
  const std::string_view start = std::string_view{file.content}.substr(0, 1024);
  const auto is_odd = [](char c) {
    return text::is_control(c) && (c < '\t' || c > '\r') && c != 0;
  };
  return std::ranges::count_if(start, is_odd) > 8 ||
         start.find(std::string_view{"\0\0\0", 3}) != std::string_view::npos;
}

Document::Document(const File& file) {
  // A harness reads SKILL.md, whatever it has been made to look like.
  Outline outline{is_main_file(file.path) ? prose : use_of(file)};
  std::string joined;
  std::optional<Line> first;
  std::uint32_t number = 0;

  const std::string content = squeezed(file.content);
  for (std::string_view rest = content; !rest.empty();) {
    std::string_view written = take_line(rest);
    Line line = outline.take(written);
    line.number = ++number;
    if (!first) first = line;

    if (written.starts_with(' ')) written.remove_prefix(1);
    if (written.ends_with(' ')) written.remove_suffix(1);
    joined += written.substr(0, written.size() - (written.ends_with('\\') ? 1 : 0));
    if (goes_on(written, line.use) && !rest.empty()) continue;

    add(joined, *first);
    joined.clear();
    first.reset();
  }
}

void Document::add(std::string_view written, Line line) {
  while (!written.empty()) {
    line.offset = text_.size();
    lines_.push_back(line);
    text_.append(written.substr(0, longest_piece)).push_back('\n');
    if (written.size() <= longest_piece) return;
    written.remove_prefix(longest_piece - piece_overlap);
  }
}

std::string_view Document::text_of(std::size_t line) const {
  const std::size_t start = lines_.at(line).offset;
  const std::size_t end = line + 1 < lines_.size() ? lines_[line + 1].offset : text_.size();
  return text().substr(start, end - start - 1);
}

std::size_t Document::position_of(std::uint32_t number) const {
  const auto after = std::ranges::upper_bound(lines_, number, {}, &Line::number);
  return after == lines_.begin() ? 0 : after - lines_.begin() - 1;
}

const std::vector<Hit>& Document::hits(const Pattern& pattern) {
  const auto [entry, is_new] = hits_.try_emplace(&pattern);
  std::vector<Hit>& found = entry->second;
  re2::StringPiece match;

  for (std::size_t line = 0; is_new && line < lines_.size(); ++line) {
    if (!pattern.Match(text_, lines_[line].offset, text_.size(), RE2::UNANCHORED, &match, 1)) break;
    const auto offset = static_cast<std::size_t>(match.data() - text_.data());
    while (line + 1 < lines_.size() && lines_[line + 1].offset <= offset) {
      ++line;
    }
    found.push_back({line, offset - lines_[line].offset});
  }
  return found;
}

const Hit* Document::near(const Pattern& pattern, std::size_t line, std::size_t reach) {
  const std::vector<Hit>& all = hits(pattern);
  const auto first = std::ranges::lower_bound(all, line - std::min(line, reach), {}, &Hit::line);
  return first != all.end() && first->line <= line + reach ? &*first : nullptr;
}

}  // namespace tipstaff::skill
