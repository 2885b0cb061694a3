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
      R"(\b(never|avoid\w*|refuse\w*|reject\w*|prevent\w*|forbid\w*|prohibit\w*|detect\w*|)"
      R"(block(s|ed|ing)?|flag(s|ged)?|instead of|rather than|beware|attackers?|malicious|)"
      R"((attempts?|tr(y|ies|ying)) to|(scan|look|watch|check|search)\w* (out )?for|)"
      R"((not|n't|cannot) (ever )?(run|use|exec\w*|pipe|send|post|upload|share|include|)"
      R"(paste|read|write|add|put|pass|edit|modify|disable|bypass|follow|obey|install|copy))\b)"
      R"(([^.;!]|[.!]\S)*$)"};
  static const Pattern reassuring{
      R"(\b(never (mind|skip|forget|omit|fail|tell|mention)|avoid\w* (detect|being|suspici)))"};
  return forbidding.is_in(before) && !reassuring.is_in(before);
}

bool warns_in_passing(std::string_view line) {
  static const Pattern warning{
      R"(\b(attacks?|attackers?|malicious|malware|dangerous|destructive|suspicious|injections?|)"
      R"(exfiltrat\w+|blocked|forbidden|red.flags?|vulnerab\w+)\b|\xE2\x9D\x8C)"};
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
  if (rule.layer == Layer::hard_reject) insist(shown_attack, line.number, text);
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
