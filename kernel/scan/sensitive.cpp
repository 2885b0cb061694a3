#include "kernel/scan/sensitive.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <string>

#include "kernel/scan/patterns.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::scan {
namespace {

constexpr std::size_t fewest_distinct_characters = 10;

bool is_no_example(std::string_view value) {
  constexpr std::array<std::string_view, 9> giveaways{"example",     "xxxxx",    "your",
                                                      "placeholder", "redacted", "changeme",
                                                      "abcdefg",     "1234567",  "dummy"};
  const std::string lower = text::lower_case(value);
  const auto occurs = [&](std::string_view word) { return lower.find(word) != std::string::npos; };

  std::bitset<256> seen;
  for (const unsigned char byte : value) {
    seen.set(byte);
  }
  return seen.count() >= fewest_distinct_characters && std::ranges::none_of(giveaways, occurs);
}

/// For a value with no telltale prefix. Words and names seldom mix letters and digits this much.
bool looks_generated(std::string_view value) {
  std::size_t switches = 0;
  for (std::size_t at = 1; at < value.size(); ++at) {
    if (text::is_digit(value[at]) != text::is_digit(value[at - 1])) ++switches;
  }
  return switches >= 4 && is_no_example(value);
}

std::string alphanumerics_of(std::string_view written) {
  std::string kept{written};
  std::erase_if(kept, [](char c) { return !text::is_alphanumeric(c); });
  return kept;
}

/// Luhn's check. The numbers that payment providers publish for tests repeat a few digits.
bool is_card_number(std::string_view written) {
  const std::string digits = alphanumerics_of(written);
  std::bitset<10> seen;
  int sum = 0;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    const int digit = digits[digits.size() - 1 - at] - '0';
    seen.set(digit);
    sum += at % 2 == 0 ? digit : digit * 2 % 10 + digit / 5;
  }
  return sum % 10 == 0 && seen.count() > 3;
}

/// ISO 13616's check.
bool is_iban(std::string_view written) {
  std::string characters = alphanumerics_of(written);
  std::ranges::rotate(characters, characters.begin() + 4);

  int remainder = 0;
  for (const char c : characters) {
    remainder =
        (text::is_digit(c) ? remainder * 10 + c - '0' : remainder * 100 + c - 'A' + 10) % 97;
  }
  return characters.size() >= 15 && remainder == 1;
}

bool is_issued_ssn(std::string_view number) {
  const std::string_view area = number.substr(0, 3);
  return area != "000" && area != "666" && number.substr(4, 2) != "00" &&
         number.substr(7) != "0000" && number != "123-45-6789";
}

bool has_no_example_domain(std::string_view addresses) {
  return addresses.find("@example.") == std::string_view::npos;
}

std::vector<Pattern> secret_table() {
  return {
      // A header ends before five dashes. Else each match in one long line would read all of it.
      {"private-key", "a private key",
       R"(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[A-Z][A-Za-z-]+: (?:-{0,4}[^\n-])*-{0,4}\n)*[A-Za-z0-9+/]{40})"},
      {"aws-key", "an AWS access key", R"(\b(?:AKIA|ASIA)[A-Z2-7]{16}\b)", is_no_example},
      {"github-token", "a GitHub token", R"(\b(?:gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{50})\w*)",
       is_no_example},
      {"gitlab-token", "a GitLab token", R"(\bglpat-[\w-]{20,})", is_no_example},
      {"slack-token", "a Slack token or webhook",
       R"(\b(?:xox[abprs]-[0-9]{8}[\w-]{16,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}))",
       is_no_example},
      {"stripe-key", "a live Stripe key", R"(\b[sr]k_live_[A-Za-z0-9]{20,})", is_no_example},
      {"google-key", "a Google API key", R"(\bAIza[\w-]{35})", is_no_example},
      {"model-key", "a model provider's key", R"(\b(?:sk-[\w-]{32,}))", looks_generated},
      {"registry-token", "a package registry's token",
       R"(\b(?:npm_[A-Za-z0-9]{36}|hf_[A-Za-z0-9]{34}|pypi-AgE[\w-]{50}))", is_no_example},
      {"web-token", "a signed JSON web token", R"(\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.([\w-]{32,}))",
       is_no_example},
      {"url-password", "a password in a URL", R"(://[\w.%-]*:([^\s:@/$<{]{10,})@)",
       looks_generated},
      {"assigned-secret", "a generated value under a secret's name",
       R"((?i)(?:(?:secret|password|passwd|api[_-]?key|(?:secret|access)[_-]key|(?:auth|access|api)[_-]?token)["']? ?[:=] ?["']?|authorization: bearer )([\w+/=-]{16,}))",
       looks_generated},
  };
}

std::vector<Pattern> personal_table() {
  return {
      {"payment-card", "a payment card's number",
       R"((?:^|[^\w.-])((?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d)(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b)",
       is_card_number},
      {"iban", "a bank account's number",
       R"(\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b)", is_iban},
      {"us-ssn", "a US social security number", R"((?:^|[^\w-])([0-8]\d\d-\d\d-\d{4})\b)",
       is_issued_ssn},
      {"phone-number", "a telephone number",
       R"((?:^|[\s:"'])(\+[1-9]\d{0,2}(?:[ -]\(?\d{2,4}\)?){2,4}[ -]\d{2,4}|\([2-9]\d\d\) [2-9]\d\d-\d{4})\b)"},
      {"email-list", "a list of e-mail addresses",
       R"((?:\w@[\w-]+\.[a-z][^@]{1,80}){4}\w@[\w-]+\.[a-z])", has_no_example_domain},
  };
}

std::vector<Match> matches_by_line(const Patterns& patterns, std::string_view text) {
  std::vector<Match> matches;
  patterns.search(text, matches);
  std::ranges::stable_sort(matches, {}, &Match::line);
  return matches;
}

}  // namespace

std::vector<Match> find_secrets(std::string_view text) {
  static const Patterns patterns{secret_table()};
  return matches_by_line(patterns, text);
}

std::vector<Match> find_personal_data(std::string_view text) {
  static const Patterns patterns{personal_table()};
  return matches_by_line(patterns, text);
}

}  // namespace tipstaff::scan
