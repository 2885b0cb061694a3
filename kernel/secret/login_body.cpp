#include "kernel/secret/login_body.hpp"

#include <algorithm>
#include <array>

#include "kernel/action/canonical_json.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/secret/scrubber.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::secret {
namespace {

constexpr std::size_t shortest_mixed_password = 6;
constexpr std::size_t shortest_plain_password = 12;

using Key = std::optional<std::string_view>;

/// Takes `end` off the text, and then any blanks before it.
bool peel(std::string_view& text, std::string_view end) {
  if (!text.ends_with(end)) return false;
  text.remove_suffix(end.size());
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return true;
}

// Each of these takes what stands before and after a value, and gives the key whose whole value it
// is.

Key form_key(std::string_view before, std::string_view after) {
  if (!after.empty() && !after.starts_with('&')) return std::nullopt;

  const std::string_view pair = before.substr(before.rfind('&') + 1);
  if (pair.empty() || pair.find('=') != pair.size() - 1) return std::nullopt;
  return pair.substr(0, pair.size() - 1);
}

/// The text is valid JSON, in which a quote after a comma or a brace can only open a string here.
Key json_key(std::string_view before, std::string_view after) {
  if (!after.starts_with('"') || !peel(before, "\"") || !peel(before, ":")) return std::nullopt;
  if (!before.ends_with('"')) return std::nullopt;
  before.remove_suffix(1);

  const std::string_view key = before.substr(before.rfind('"') + 1);
  before.remove_suffix(key.size());
  if (!peel(before, "\"") || !(before.ends_with('{') || before.ends_with(','))) return std::nullopt;
  return key;
}

/// "user[password]" and "user.password" are sent in JSON as a member named "password".
std::string_view last_step_of(std::string_view field) {
  if (field.ends_with(']')) field.remove_suffix(1);
  return field.substr(field.find_last_of("[.") + 1);
}

bool is_named_like_a_password(std::string_view key) {
  const std::string lower = text::lower_case(key);
  return text::contains(lower, "pass") || text::contains(lower, "pwd") || lower == "pw";
}

/// As a browser writes a name in a form, which differs from RFC 3986 in three characters.
std::string form_encoded(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    encoded += c == ' '   ? "+"
               : c == '*' ? "*"
               : c == '~' ? "%7E"
                          : content::percent_encoded({&c, 1});
  }
  return encoded;
}

bool names_field(std::string_view key, std::string_view field, bool is_json) {
  if (field.empty()) return is_named_like_a_password(key);
  return key == field || (is_json ? key == last_step_of(field) : key == form_encoded(field));
}

bool stands_out(std::string_view password) {
  const auto is_letter = [](char c) { return text::is_lower(c) || text::is_upper(c); };
  const bool mixed =
      std::ranges::any_of(password, is_letter) && !std::ranges::all_of(password, is_letter);
  return password.size() >= (mixed ? shortest_mixed_password : shortest_plain_password);
}

/// A form's encoding writes a space as a plus, which the replacer's escapes do not include.
std::vector<std::string> spellings_of_password(std::string_view password) {
  std::vector<std::string> spellings{std::string{password}};
  if (text::contains(password, " "))
    std::ranges::replace(spellings.emplace_back(password), ' ', '+');
  return spellings;
}

}  // namespace

std::optional<std::size_t> find_password_field(std::string_view content_type, std::string_view body,
                                               const Ticket& ticket) {
  const std::string type = text::lower_case(content_type.substr(0, content_type.find(';')));
  const bool is_form = text::contains(type, "x-www-form-urlencoded");
  const bool is_json = !is_form && text::contains(type, "json") && canonical_json(body).has_value();
  if (!is_form && !is_json) return std::nullopt;

  const std::string& placeholder = ticket.placeholder;
  for (std::size_t at = body.find(placeholder); at != std::string_view::npos;
       at = body.find(placeholder, at + 1)) {
    const Key key =
        (is_json ? json_key : form_key)(body.substr(0, at), body.substr(at + placeholder.size()));
    if (key && names_field(*key, ticket.field, is_json)) return at;
  }
  return std::nullopt;
}

std::vector<Substitution> disguises_of_password(std::string_view password) {
  if (!stands_out(password)) return {};

  std::vector<Substitution> all;
  for (const std::string& spelling : spellings_of_password(password)) {
    std::ranges::move(disguises_of(spelling, hidden_password), std::back_inserter(all));
  }
  return all;
}

std::vector<Substitution> echoes_of_password(std::string_view password) {
  if (stands_out(password)) return disguises_of_password(password);

  constexpr auto delimiters =
      std::to_array<std::string_view>({"\"\"", "''", "><", "=&", "=\"", "=<", "=\n", " <", " \""});
  std::vector<Substitution> all;
  for (const std::string& spelling : spellings_of_password(password)) {
    for (const std::string_view pair : delimiters) {
      all.push_back({pair.front() + spelling + pair.back(),
                     pair.front() + std::string{hidden_password} + pair.back()});
    }
  }
  return all;
}

}  // namespace tipstaff::secret
