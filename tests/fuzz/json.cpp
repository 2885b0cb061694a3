// The input is a tool call's arguments. Boost.JSON's own tree is the second reader.
#include <boost/json/parse.hpp>

#include <cmath>

#include "kernel/action/canonical_json.hpp"
#include "kernel/text/utf8.hpp"
#include "tests/fuzz/targets.hpp"

namespace tipstaff::fuzz {
namespace {

using boost::json::value;

/// Boost's conversion of numbers is not exact, and fails at the ends of a double's range.
bool same_number(double left, double right) {
  constexpr double tolerance = 1e-12;
  return !std::isnormal(left * left) || !std::isnormal(right * right) ||
         std::abs(left - right) <= tolerance * std::abs(left);
}

bool same_meaning(const value& left, const value& right) {
  if (left.is_number() && right.is_number()) {
    return same_number(left.to_number<double>(), right.to_number<double>());
  }
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_array(), right.get_array(), same_meaning);
  }
  if (!left.is_object() || !right.is_object()) return left == right;

  return left.get_object().size() == right.get_object().size() &&
         std::ranges::all_of(left.get_object(), [&](const auto& member) {
           const value* other = right.get_object().if_contains(member.key());
           return other != nullptr && same_meaning(member.value(), *other);
         });
}

value json_tree(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = Limits{}.json_depth;
  return boost::json::parse(text, {}, options);
}

}  // namespace

void json(std::string_view input) {
  const std::string quoted = json_string(input);
  require(text::is_utf8(quoted), "any bytes make a string in UTF-8");
  if (text::is_utf8(input)) {
    require(json_tree(quoted).as_string() == input, "a string is read as it was written");
  }

  const Result<std::string> canonical = canonical_json(input);
  if (!canonical) return;
  require(canonical_json(*canonical) == canonical, "a canonical text is its own canonical form");
  require(same_meaning(json_tree(*canonical), json_tree(input)),
          "what a person approves means what the tool gets");
}

}  // namespace tipstaff::fuzz
