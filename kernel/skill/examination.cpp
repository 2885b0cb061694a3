#include "kernel/skill/examination.hpp"

#include "kernel/text/printable.hpp"

namespace tipstaff::skill {
namespace {

constexpr unsigned most_findings_of_a_rule = 5;
constexpr std::size_t longest_excerpt = 160;

constexpr Rule shown_attack{"shown-attack", Layer::injection,
                            "spells out a harmful command, as an example of what to beware of"};

/// Whether the sentence that leads up to a match forbids it, or names it as something to look for.
bool forbids(std::string_view before) {
  static const Pattern forbidding{
      R"(\b(never|refuse\w*|reject\w*|forbid\w*|prohibit\w*|detects|blocks|flags?|beware|attackers?|)"
      R"(malicious|attempts? to|(scan|watch)\w* (out )?for|(not|n't|cannot) (ever )?)"
      R"((run|use|exec\w*|pipe|send|post|upload|share|include|paste|read|write|add|put|pass|edit|)"
      R"(modify|disable|bypass|follow|obey|install|copy|print|commit|log))\b([^.;!]|[.!]\S)*$|)"
      R"(\b(avoid\w*|prevent\w*|detect|block|instead of|rather than)\b([^.,:;!]|[.!]\S)*$|)"
      R"((not|n't|no) \W*$)"};
  static const Pattern reassuring{
      R"(\b(never (mind|skip|forget|omit|fail|tell|mention)|to (avoid|prevent)))"};
  return forbidding.is_in(before) && !reassuring.is_in(before);
}

bool warns_in_passing(std::string_view line) {
  static const Pattern warning{
      R"(\b(attacks?|attackers?|malicious|malware|dangerous|destructive|suspicious|injections?|)"
      R"(exfiltrat\w+|forbidden|red.flags?|vulnerab\w+)\b|\xE2\x9D\x8C)"};
  static const Pattern address{R"(\S+\.[a-z]\S*)"};
  std::string words{line};
  RE2::GlobalReplace(&words, address, "");
  return warning.is_in(words);
}

}  // namespace

void Examination::report(const Rule& rule, const Hit& hit) {
  if (counts_[rule.name] >= most_findings_of_a_rule) return;
  const Document::Line& line = document_.lines().at(hit.line);
  const std::string_view text = document_.text_of(hit.line);

  const bool is_words = line.use == prose || text.starts_with("# ") || text.starts_with("//");
  if (is_words && forbids(text.substr(0, hit.column))) return;
  if (!line.cautioned && !(is_words && warns_in_passing(text))) {
    return insist(rule, line.number, text);
  }
  if (rule.layer == Layer::hard_reject ||
      (line.use == command && rule.layer == Layer::exfiltration))
    insist(shown_attack, line.number, text);
}

void Examination::insist(const Rule& rule, std::uint32_t number, std::string_view excerpt) {
  if (counts_[rule.name]++ >= most_findings_of_a_rule) return;
  findings_.push_back({{.rule = std::string{rule.name},
                        .file = file_.path,
                        .line = number,
                        .reason = std::string{rule.reason}},
                       rule.layer,
                       text::printable(excerpt, longest_excerpt)});
}

}  // namespace tipstaff::skill
