#include "adapters/http/secret_places.hpp"

#include <algorithm>
#include <optional>

#include "kernel/action/canonical_json.hpp"
#include "kernel/base/base64.hpp"
#include "kernel/secret/placeholder.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::http {
namespace {

constexpr std::string_view basic_scheme = "Basic ";

/// What follows the scheme, if it is Basic.
std::string_view basic_token(const Field& field) {
  const std::string_view value = field.value;
  if (!same_name(value.substr(0, basic_scheme.size()), basic_scheme)) return {};
  return value.substr(std::min(value.find_first_not_of(' ', basic_scheme.size()), value.size()));
}

/// Empty unless the field holds Basic credentials. Some clients leave the padding out.
std::string basic_credentials(const Field& field) {
  std::string token{basic_token(field)};
  if (token.empty()) return token;

  token.append((4 - token.size() % 4) % 4, '=');
  return from_base64(token).value_or("");
}

/// Calls `use` with the key and the value of each parameter, as parts of `target`.
template <class Use>
void for_each_parameter(std::string_view target, const Use& use) {
  for (auto at = target.find('?'); at != std::string_view::npos;) {
    const std::size_t end = target.find('&', at + 1);
    const std::string_view pair = target.substr(0, end).substr(at + 1);
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos) use(pair.substr(0, equals), pair.substr(equals + 1));
    at = end;
  }
}

void swap_in_query(std::string& target, std::string_view wanted,
                   const std::vector<std::string>& placeholders, std::string_view encoded) {
  std::string changed;
  const char* copied = target.data();
  for_each_parameter(target, [&](std::string_view key, std::string_view value) {
    if (key != wanted) return;
    changed.append(copied, value.data()).append(secret::swapped(value, placeholders, encoded));
    copied = value.data() + value.size();
  });
  target = changed.append(target, static_cast<std::size_t>(copied - target.data()));
}

}  // namespace

std::vector<SecretPlace> places_with(const RequestHead& head, std::string_view mark) {
  std::vector<SecretPlace> places;
  const auto add = [&](RequestPart part, std::string key) {
    SecretPlace place{part, std::move(key)};
    if (std::ranges::count(places, place) == 0) places.push_back(std::move(place));
  };

  for (const Field& field : head.fields.all) {
    if (text::contains(field.value, mark) || text::contains(basic_credentials(field), mark)) {
      add(RequestPart::header, text::lower_case(field.name));
    }
  }
  for_each_parameter(head.target, [&](std::string_view key, std::string_view value) {
    if (text::contains(value, mark)) add(RequestPart::query, std::string{key});
  });
  return places;
}

void swap_in(RequestHead& head, const SecretPlace& place,
             const std::vector<std::string>& placeholders, std::string_view value,
             std::vector<secret::Substitution>& rewritten) {
  if (place.part == RequestPart::query) {
    return swap_in_query(head.target, place.key, placeholders, content::percent_encoded(value));
  }

  for (Field& field : head.fields.all) {
    if (!same_name(field.name, place.key)) continue;

    const std::string credentials = basic_credentials(field);
    if (!text::contains(credentials, placeholders.back())) {
      field.value = secret::swapped(field.value, placeholders, value);
      continue;
    }

    // With a secret in both halves, the token that is there now already holds the first.
    std::string original{basic_token(field)};
    const auto earlier = std::ranges::find(rewritten, original, &secret::Substitution::word);
    if (earlier != rewritten.end()) original = earlier->replacement;

    const std::string token = base64(secret::swapped(credentials, placeholders, value));
    field.value.replace(field.value.size() - basic_token(field).size(), std::string::npos, token);
    rewritten.push_back({token, std::move(original)});
  }
}

std::string value_for_body(const RequestHead& head, std::string_view value) {
  const std::string* stated = head.fields.find("Content-Type");
  const std::string type =
      stated == nullptr ? "" : text::lower_case(stated->substr(0, stated->find(';')));

  if (text::contains(type, "x-www-form-urlencoded")) return content::percent_encoded(value);
  if (!text::contains(type, "json")) return std::string{value};

  const std::string quoted = json_string(value);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace tipstaff::http
