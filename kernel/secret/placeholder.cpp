#include "kernel/secret/placeholder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "kernel/base/sha256.hpp"
#include "kernel/content/escapes.hpp"
#include "kernel/text/ascii.hpp"

namespace tipstaff::secret {
namespace {

constexpr std::string_view mark_opening = "tipstaff";
constexpr std::size_t mark_digits = 28;

bool has_mark(std::string_view text) {
  for (auto at = text.find(mark_opening); at != std::string_view::npos;
       at = text.find(mark_opening, at + 1)) {
    const std::string_view digits = text.substr(at + mark_opening.size(), mark_digits);
    if (digits.size() == mark_digits && std::ranges::all_of(digits, text::is_hex_digit))
      return true;
  }
  return false;
}

}  // namespace

std::string mark_for(std::string_view key, const SecretName& name) {
  return std::string{mark_opening} +
         hex(sha256({key, "placeholder/", name.text})).substr(0, mark_digits);
}

std::string placeholder_of(const registry::Secret* secret, std::string_view mark) {
  return (secret == nullptr ? "" : secret->versions.front().binding.prefix) + std::string{mark};
}

std::vector<std::string> placeholders_of(const registry::Secret& secret, std::string_view mark) {
  std::vector<std::string> all{std::string{mark}};
  for (const registry::SecretVersion& version : secret.versions) {
    std::string one = version.binding.prefix + std::string{mark};
    if (std::ranges::count(all, one) == 0) all.push_back(std::move(one));
  }
  std::ranges::sort(all, std::greater{}, &std::string::size);
  return all;
}

std::string swapped(std::string_view text, const std::vector<std::string>& placeholders,
                    std::string_view value) {
  const std::string& mark = placeholders.back();
  std::string result;
  for (auto at = text.find(mark); at != std::string_view::npos; at = text.find(mark)) {
    const std::string_view up_to = text.substr(0, at + mark.size());
    const auto placeholder = std::ranges::find_if(
        placeholders, [&](const std::string& one) { return up_to.ends_with(one); });
    result += up_to.substr(0, up_to.size() - placeholder->size());
    result += content::ends_inside_escape(result) ? *placeholder : value;
    text.remove_prefix(up_to.size());
  }
  return result.append(text);
}

bool fits_a_header(std::string_view value) {
  return std::ranges::none_of(value, text::is_control);
}

Result<void> check_value(std::string_view value, const SecretBinding& binding) {
  if (value.empty()) return failure("the value is empty");
  if (value.size() > longest_value) {
    return failure(fmt::format("the value is longer than {} bytes", longest_value));
  }
  if (has_mark(value)) return failure("the value is a placeholder; give the real secret");

  const auto is_header = [](const SecretPlace& place) { return place.part == RequestPart::header; };
  if (binding.login || !std::ranges::all_of(binding.places, is_header)) return {};

  if (!fits_a_header(value)) {
    return failure("the value has a line break or a control character, which no header can carry");
  }
  // A server would drop it, and could echo the rest unrecognised.
  if (value.starts_with(' ') || value.ends_with(' ')) {
    return failure("the value starts or ends with a space, which a header would lose");
  }
  return {};
}

}  // namespace tipstaff::secret
