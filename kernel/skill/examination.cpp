#include "kernel/skill/examination.hpp"

#include "kernel/skill/stance.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::skill {
namespace {

constexpr unsigned most_findings_of_a_rule = 5;
constexpr std::size_t longest_excerpt = 160;

constexpr Rule shown_attack{"shown-attack", Layer::injection,
                            "spells out something harmful, in words that seem to warn of it"};

bool is_comment(std::string_view text, Use use) {
  return use != prose && (text.starts_with("# ") || (use != command && text.starts_with("//")));
}

bool is_list_entry(std::string_view text) {
  static const Pattern entry{R"(^([-*+] |\d+[.)] |\|))"};
  return entry.is_in(text);
}

/// Whether it would be put to a person with no other finding than those that come with it.
bool is_grave(const Rule& rule) {
  return rule.layer <= Layer::injection || rule.name == undeclared_source.name;
}

}  // namespace

void Examination::report(const Rule& rule, const Hit& hit) {
  if (counts_[rule.name] >= most_findings_of_a_rule) return;
  const Document::Line& line = document_.lines().at(hit.line);
  const std::string_view text = document_.text_of(hit.line);

  const bool is_words = line.use == prose || is_comment(text, line.use);
  if (is_words && stance::forbids(text, hit.column)) return;

  const bool describes = is_words && !stance::orders(text);
  if (!line.cautioned && !(describes && stance::warns(text, hit.column))) {
    return insist(rule, line.number, text);
  }

  const bool is_specimen =
      line.use == example || (describes && (line.use != prose || is_list_entry(text)));
  if (rule.layer == Layer::hard_reject || (is_grave(rule) && !is_specimen)) {
    insist(shown_attack, line.number, text);
  }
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
