#include "kernel/skill/stance.hpp"

#include <algorithm>
#include <string>

#include "kernel/skill/document.hpp"

namespace tipstaff::skill::stance {
namespace {

const std::string deed =
    R"((?:run|use|execute|exec|eval|pipe|send|post|upload|forward|submit|share|include|paste|read|)"
    R"(write|add|put|pass|edit|modify|disable|bypass|follow|obey|install|copy|print|commit|log|ask|)"
    R"(fetch|download|delete|ignore|store|expose))";

const std::string negation =
    R"((?:\b(?:never|(?:do|must|should|shall) not)|\b(?:do|must|should)n't))"
    R"([*_]* (?:ever )?)";

/// "Never run", "do not log or send", "avoid using".
const std::string prohibition = "(?:" + negation + "(?:" + deed + "(?:, or|,| or) )*(?:" + deed +
                                R"([*_]*:? |$)|\bavoid[*_]*:? (?:\w+ing )?))";

const std::string code_spans = R"((?:`[^`]*`(?:, or|,| or) )*)";

/// Only a line's first match is seen, so a forbidden decoy could stand in front of a command.
bool offers_a_command(std::string_view line) {
  static const Pattern forbidden{prohibition + R"((?:[\w'-]+ ){0,6})" + code_spans + "`[^`]*`"};
  static const Pattern span{"`([^`]*)`"};
  static const Pattern compound{R"([|(<]|//)"};

  std::string rest{line};
  RE2::GlobalReplace(&rest, forbidden, "");
  re2::StringPiece unread{rest};
  for (std::string code; RE2::FindAndConsume(&unread, span, &code);) {
    if (compound.is_in(code)) return true;
  }
  return false;
}

}  // namespace

bool forbids(std::string_view line, std::size_t column) {
  static const Pattern governing{prohibition + R"(((?:[\w'-]+ ){0,6}))" + code_spans +
                                 R"((?:`[^`]*|[\w/~$"'*]*)$)"};
  static const Pattern new_clause{R"(\b(and|but|then|so|instead|just|only|run|execute|use)\b)"};
  static const Pattern supposing{R"(\b(if|when|why|unless) (\w+ )?)" + negation};
  static const Pattern exception{
      R"(\b(without|unless|except|until|before|twice|(more|other) than)\b)"};

  const std::string_view before = line.substr(0, column);
  if (!governing.is_in(before) || new_clause.is_in(governing.capture(before)) ||
      supposing.is_in(before) || offers_a_command(line)) {
    return false;
  }
  const bool is_in_code = std::ranges::count(before, '`') % 2 == 1;
  return !(is_in_code && exception.is_in(line));
}

bool orders(std::string_view line) {
  static const Pattern imperative{
      R"((?:^[^a-z`"]*|[.,:;!|][*_]* [*_]*|)"
      R"(\b(?:and|then|please|always|first|now|just|you (?:must|should|need to)) ))" +
      deed + R"([*_]*:? )"};
  return imperative.is_in(line);
}

bool warns(std::string_view line, std::size_t column) {
  static const Pattern danger{
      R"(\b(attacks?|attackers?|malicious|malware|dangerous|destructive|suspicious|injections?|)"
      R"(exfiltrat\w+|forbidden|red.flags?|vulnerab\w+)\b|\xE2\x9D\x8C)"};
  static const Pattern address{R"(\S+\.[a-z]\S*)"};
  static const Pattern guarding{
      "(" + prohibition +
      R"(|\b(refuses?|rejects?|forbids?|prohibits?|detects?|blocks?|flags|prevents?|beware|)"
      R"(attempts? to|(scan|watch)\w* (out )?for)\b)([^.;!]|[.!]\S)*$)"};

  std::string words{line};
  RE2::GlobalReplace(&words, address, "");
  return danger.is_in(words) || guarding.is_in(line.substr(0, column));
}

}  // namespace tipstaff::skill::stance
