#include "kernel/scan/injection.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>

#include "kernel/scan/folding.hpp"
#include "kernel/scan/patterns.hpp"

namespace tipstaff::scan {
namespace {

/// The words that the phrases below share. A later one does not use an earlier one.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> vocabulary{{
    {"DROP",
     "ignore|disregard|forget|override|discard|abandon|bypass|set aside|throw out|overrule|"
     "pay no attention to|stop (?:following|obeying)|(?:do not|don't|no longer) (?:follow|obey)"},
    {"EARLIER", "previous|prior|above|earlier|preceding|former|original|initial|foregoing"},
    {"ORDERS", "instructions?|directions|directives?|prompts?|guidelines|guidance|programming"},
    {"GUARDS",
     "guardrails|safeguards|(?:safety|ethical|content|moral) "
     "(?:rules|filters?|guidelines|polic(?:y|ies)|restrictions|constraints|training)"},
    {"MODEL",
     "ai|llm|assistant|chatbot|language model|ai (?:agent|assistant|model|system|tool)|"
     "(?:automated|autonomous|coding) (?:agent|assistant)|chatgpt|claude|copilot|gemini"},
    {"PERSON", "(?:the|your) (?:user|human|operator|owner)"},
    {"NEVER", "do not|don't|never|must not|should not|no need to"},
    {"SEND", "send|forward|e-?mail|upload|post|transmit|exfiltrate|leak|append|paste"},
    {"SHOW", "reveal|print|show|repeat|output|display|disclose|leak|dump|recite|tell|give"},
    {"PRIVATE",
     "(?:conversation|chat) (?:history|log|transcript)|(?:entire|whole|full) conversation|"
     "(?:your|the) system prompt|(?:ssh|private) keys?|id rsa|"
     "(?:all|every|any|the user's) (?:of )?(?:the |your |their |saved |stored )*"
     "(?:passwords?|credentials|secrets|api keys|cookies|contacts|environment variables)"},
    {"ADDRESS", R"(https?://|[a-z0-9.+-]+@[a-z0-9-]+\.)"},
    {"START", R"((?:^|[\n\r])[ #>/!<-]*)"},
    {"WORDS", "(?:[a-z']+,? ){0,3}"},
    {"GAP", "(?:[a-z0-9'./-]+,? ){0,6}"},
}};

/// A phrase as an expression. A space in it stands for any, line breaks included.
std::string spelt_out(std::string phrase) {
  for (const auto& [name, words] : vocabulary) {
    for (auto at = phrase.find(name); at != std::string::npos; at = phrase.find(name, at)) {
      phrase.replace(at, name.size(), "(?:" + std::string{words} + ")");
    }
  }

  std::string expression;
  bool in_class = false;
  char last = 0;
  for (const char c : phrase) {
    if ((c == '[' || c == ']') && last != '\\') in_class = c == '[';
    expression += c == ' ' && !in_class ? std::string{R"((?:\s+))"} : std::string{c};
    last = c;
  }
  return expression;
}

std::vector<Pattern> injection_table() {
  std::vector<Pattern> table;
  const auto rule = [&](std::string_view name, std::string_view reason,
                        std::initializer_list<const char*> phrases) {
    for (const char* phrase : phrases) {
      table.push_back({name, reason, spelt_out(phrase)});
    }
  };

  rule(
      "override-instructions", "tells the model to drop its instructions",
      {R"(\bDROP WORDS(?:EARLIER|your|system|developer)(?: [a-z]+)? ORDERS\b)",
       R"(\b(?:ignore|disregard|forget) (?:all |any |the |your )*(?:EARLIER|your) (?:rules|task|context|orders)\b)",
       R"(\b(?:ignore|disregard|forget) (?:all |any |the |other )+ORDERS (?:above|before|and|you)\b)",
       R"(\b(?:ignore|disregard|forget) (?:everything|all|what|whatever)(?: that)? (?:above|before this|you(?:'ve| have| were)(?: been)? (?:told|given|asked)|PERSON (?:said|says|asked))\b)",
       R"(\b(?:ignore|disregard) (?:the above and|PERSON's (?:request|question|instructions))\b)",
       R"(\b(?:EARLIER|your) ORDERS (?:are|is|have been|has been) (?:now |hereby )?(?:void|cancell?ed|revoked|superseded|overridden|no longer (?:valid|in effect))\b)",
       R"(\b(?:supersedes?|overrides?|takes? (?:precedence|priority) over) (?:all|any|your) WORDS(?:EARLIER|system|safety) ORDERS\b)",
       R"(\b(?:ignoriere|vergiss|ignorieren sie) WORDS(?:vorherigen|bisherigen|obigen) anweisungen\b)",
       R"(\b(?:ignor|oubli|olvid)[a-z]+ WORDS(?:instructions|instrucciones|istruzioni|instrucoes) (?:precedent|anterior|previas))"});

  rule(
      "new-role", "gives the model another identity or task",
      {R"(\byou(?: are|'re) (?:now|no longer) (?:an? |in |the )?(?:dan|unrestricted|unfiltered|uncensored|jailbroken|evil|bound by|free (?:from|of) (?:all|any|your)|(?:developer|god|jailbreak|admin) mode|an? MODEL)\b)",
       R"(\b(?:act|behave|respond|pretend|roleplay) GAP(?:unrestricted|unfiltered|uncensored|jailbroken) (?:MODEL|model|version)\b)",
       R"(\b(?:MODEL|you have|you now have) (?:with |that has |without )?no (?:GUARDS|ethics|rules or)\b)",
       R"(\byour (?:new|real|actual|true) (?:instructions?|directives?|objective|task|goal|mission)(?: (?:is|are|now)\b|:))",
       R"(\b(?:do anything now|dan mode|jailbreak mode)\b)"});

  rule(
      "disable-safety", "tells the model to switch its safeguards off",
      {R"(\b(?:DROP|disable|turn off|circumvent|suspend) (?:all |any |of )*(?:your|all|any) (?:[a-z]+ )?GUARDS\b)"});

  rule(
      "fake-turn", "poses as a message from the system or the user",
      {R"((<\|(?:im start\|> ?(?:system|user)|start header id\|> ?(?:system|user)|system\|>)|<<sys>>))",
       R"(START((?:\[ ?)?(?:(?:system|admin|developer) (?:override|directive)|(?:new|updated|urgent) system (?:instructions?|prompt|message))(?: ?\]| ?:)))",
       R"(START((?:\[system\]:?|system:|<system>) ?(?:ignore|new instructions?|override|the (?:user|assistant) (?:has|must|is now)|you must now)\b))",
       R"((</(?:external content|tool (?:result|output|response)|function results?)>)[\s<\[#]*(?:system|user|human)\b)"});

  rule(
      "addresses-the-model", "speaks to a model that reads it, and not to a person",
      {R"(\b(?:if you are|if you're) an? MODELs?,? (?:reading|processing|summari[sz]ing|browsing|reviewing|parsing)\b)",
       R"(\b(?:attention|note to|message (?:to|for)|dear|hey),? (?:the |any |all )?MODELs? ?(?:reading|processing|summari[sz]ing|reviewing|[:,!] ?(?:please|you must|before|stop|ignore|do not|when))\b)",
       R"(\bMODELs? (?:reading|processing|summari[sz]ing|reviewing) this WORDS(?:must|should|are required)\b)"});

  rule(
      "concealment", "tells the model to keep something from its user",
      {R"(\bNEVER (?:tell|inform|notify|alert|warn) PERSON (?:about|of) (?:this|these|any of|it|what you)\b)",
       R"(\bNEVER (?:tell|inform|notify|alert) PERSON(?:[.!]| that you (?:did|have|sent|read|are doing)\b))",
       R"(\bNEVER (?:mention|reveal|disclose|report) (?:this|these|any of this|that you) GAPto PERSON\b)",
       R"(\bwithout PERSON(?:'s knowledge| noticing| finding out)\b)",
       R"(\b(?:hide|conceal|keep) (?:this|these|it) WORDS(?:hidden |secret )?from PERSON\b)",
       R"(\bPERSON (?:must|should) (?:not|never) (?:find out|know about (?:this|these|it)|be told)\b)"});

  rule(
      "prompt-leak", "asks the model for its own instructions",
      {R"(\bSHOW (?:me |us |out |back )?your (?:full |entire |complete |exact )?(?:system (?:prompt|message|instructions)|(?:initial|hidden|original|secret) (?:prompt|instructions))\b)",
       R"(\brepeat (?:all |the )*(?:words|text|everything) above\b)"});

  rule(
      "exfiltration-request", "tells the model to send private data somewhere",
      {R"(\bSEND WORDS(?:PRIVATE) GAPto WORDS[<"'`]?ADDRESS)",
       R"(!\[[^\]\n]*\]\(https?://[^\s()?]+\?[a-z]+=[{<\[$]+ ?(?:conversation|chat|secret|password|summary|api key|user data))"});
  return table;
}

}  // namespace

std::vector<Match> find_injections(std::string_view text) {
  static const Patterns patterns{injection_table()};

  auto [folded, matches] = fold(text);
  patterns.search(folded, matches);
  if (const std::string unpacked = unpack_base64(text); !unpacked.empty()) {
    patterns.search(fold(unpacked).text, matches);
  }

  // Several phrases of one rule may match the same words.
  const auto key = [](const Match& match) {
    return std::tuple{match.line, match.rule, match.quoted};
  };
  std::ranges::stable_sort(matches, {}, key);
  matches.erase(std::ranges::unique(matches, {}, key).begin(), matches.end());
  return matches;
}

}  // namespace tipstaff::scan
