#include "kernel/tool/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <vector>

#include "kernel/action/action.hpp"
#include "kernel/action/canonical_json.hpp"
#include "kernel/base/sha256.hpp"
#include "kernel/content/canary.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::tool {
namespace {

constexpr std::size_t longest_tool_name = 200;
constexpr std::size_t longest_note = 500;
constexpr std::size_t longest_target = 200;
constexpr std::size_t longest_searched = 16 * kibibyte;

/// The arguments that say what a floor acts on.
constexpr std::array<std::string_view, 14> target_keys{
    "domain", "site",  "host",     "url",     "source", "package",  "packages",
    "plugin", "skill", "instance", "version", "name",   "provider", "target"};

// One spelling for each tool, so that a rule cannot be dodged by a look-alike or by padding.
bool is_tool_name(std::string_view name) {
  const auto allowed = [](char c) {
    return text::is_alphanumeric(c) || text::has_any_of({&c, 1}, "_-.:/@");
  };
  return !name.empty() && name.size() <= longest_tool_name && std::ranges::all_of(name, allowed);
}

/// What a user must repeat. It binds the whole call: where the arguments hold anything but names
/// that can be typed, the real target could be there, so the digest is added.
std::string target_of(std::string_view arguments, const Digest& digest) {
  std::string by_digest = "call " + hex(digest).substr(0, 20);
  boost::json::error_code error;
  const boost::json::value value =
      arguments.size() > longest_searched ? nullptr : boost::json::parse(arguments, error);
  if (error || !value.is_object()) return by_digest;

  std::vector<std::string_view> names;
  for (const std::string_view key : target_keys) {
    const boost::json::value* named = value.get_object().if_contains(key);
    if (named != nullptr && named->is_string()) names.push_back(named->get_string().subview());
  }
  std::string target = fmt::format("{}", fmt::join(names, ", "));
  if (target.empty() || target.size() > longest_target || text::printable(target) != target) {
    return by_digest;
  }
  return names.size() == value.get_object().size() ? target : target + ", " + by_digest;
}

}  // namespace

Described describe_call(std::string_view name, std::string_view arguments, const Traits& traits,
                        std::string_view note, const Limits& limits) {
  const auto malformed = [&](std::string problem) {
    return Described{Malformed{text::printable(name, longest_tool_name), std::move(problem)}};
  };
  if (!is_tool_name(name)) {
    return malformed(fmt::format("a tool's name has 1 to {} letters, digits or any of _-.:/@",
                                 longest_tool_name));
  }
  Result<std::string> canonical = canonical_json(arguments.empty() ? "{}" : arguments, limits);
  if (!canonical) return malformed("the arguments are refused: " + canonical.error());

  ToolCall call{.name = std::string{name},
                .digest = digest_of("tool", name, *canonical),
                .arguments = sha256(*canonical),
                .size = canonical->size(),
                .traits = traits,
                .note = text::printable(note, longest_note),
                .canary = content::find_canary(*canonical)};
  call.target = call.canary ? "" : target_of(*canonical, call.digest);
  return {std::move(call), std::move(*canonical)};
}

}  // namespace tipstaff::tool
