// Prax's egress policy. It is read as its forward proxy reads it, which sees inside TLS as we do.
//
// Two things differ. There a path is a prefix of the text, and here of whole segments. There a
// `clean_only` rule is skipped while tainted, so that a later rule decides; here it asks.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "kernel/import/reading.hpp"
#include "kernel/net/address.hpp"
#include "kernel/net/host.hpp"
#include "kernel/policy/draft.hpp"
#include "kernel/policy/path.hpp"
#include "kernel/text/ascii.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::importing {
namespace {

using policy::DraftRule;

/// The work grows with the square of this.
constexpr std::size_t most_prax_rules = 5000;

int strictness_of(std::string_view action) {
  if (action == "deny") return 2;
  return action == "ask" ? 1 : 0;
}

std::string action_in(Object& object, std::string_view key, const std::string& otherwise) {
  std::string action = text::lower_case(object.text(key).value_or(otherwise));
  if (action != "allow" && action != "deny" && action != "ask") {
    object.report().refuse(object.where(key), R"(must be "allow", "deny" or "ask")");
  }
  return action;
}

/// The rule's comment is its place in the original.
DraftRule read_prax_rule(Object& object) {
  DraftRule rule{.comment = object.where(),
                 .host = {text::lower_case(object.text("host").value_or(""))},
                 .action = action_in(object, "action", ""),
                 .clean_only = object.flag("clean_only")};
  while (rule.host.text.ends_with('.')) {
    rule.host.text.pop_back();
  }
  if (rule.host.text.empty()) object.report().refuse(object.where("host"), "is required");

  for (const Item& item : object.list("ports")) {
    const auto port = net::parse_port(item.text);
    if (!port) object.report().refuse(item.where, "must be a port, from 1 to 65535");
    rule.ports.push_back(port.value_or(1));
  }
  for (const Item& item : object.list("methods")) {
    rule.methods.push_back(text::upper_case(item.text));
  }
  for (const Item& item : object.list("paths")) {
    rule.paths.push_back(item.text);
  }
  object.leave_out_unknown(Effect::note, "Prax ignores this key, and so it is left out");
  return rule;
}

bool host_covers(std::string_view wide, std::string_view narrow) {
  return wide == "*" || wide == narrow ||
         (wide.starts_with("*.") && narrow.ends_with(wide.substr(1)));
}

bool path_covers(std::string_view wide, std::string_view narrow) {
  if (wide.ends_with('/')) wide.remove_suffix(1);
  return narrow.starts_with(wide) && (narrow.size() == wide.size() || narrow[wide.size()] == '/');
}

/// What two lists both cover, where an empty one covers everything. Nothing if they share nothing.
template <class Value, class Covers>
std::optional<std::vector<Value>> shared_by(const std::vector<Value>& one,
                                            const std::vector<Value>& other, Covers covers) {
  if (one.empty() || other.empty()) return one.empty() ? other : one;

  std::vector<Value> shared;
  for (const Value& left : one) {
    for (const Value& right : other) {
      if (covers(right, left)) {
        shared.push_back(left);
      } else if (covers(left, right)) {
        shared.push_back(right);
      }
    }
  }
  if (shared.empty()) return std::nullopt;
  return shared;
}

/// `rule`, narrowed to what `other` matches too.
std::optional<DraftRule> overlap_of(DraftRule rule, const DraftRule& other) {
  if (host_covers(rule.host.text, other.host.text)) {
    rule.host = other.host;
  } else if (!host_covers(other.host.text, rule.host.text)) {
    return std::nullopt;
  }

  auto ports = shared_by(rule.ports, other.ports, std::equal_to<>{});
  auto methods = shared_by(rule.methods, other.methods, std::equal_to<>{});
  auto paths = shared_by(rule.paths, other.paths, path_covers);
  if (!ports || !methods || !paths) return std::nullopt;

  rule.ports = std::move(*ports);
  rule.methods = std::move(*methods);
  rule.paths = std::move(*paths);
  return rule;
}

bool match_alike(const DraftRule& one, const DraftRule& other) {
  return one.host == other.host && one.ports == other.ports && one.methods == other.methods &&
         one.paths == other.paths;
}

/// The least and the most strictness that a request near `rule` can meet if it passes that rule by.
std::pair<int, int> strictness_behind(DraftRule rule, std::span<const DraftRule> later) {
  rule.paths.clear();
  int least = 2;
  int most = 0;
  for (const DraftRule& other : later) {
    const auto overlap = overlap_of(rule, other);
    if (!overlap) continue;

    least = std::min(least, strictness_of(other.action));
    most = std::max(most, strictness_of(other.action));
    if (!other.clean_only && match_alike(*overlap, rule)) break;
  }
  return {least, most};
}

/// The nearest folder above what the text could begin.
std::string folder_above(std::string_view path) {
  const std::string_view named = path.substr(0, path.find_first_of("?#*"));
  const auto segments = policy::nameable_segments(named.substr(0, named.rfind('/')));
  return fmt::format("{}/", fmt::join(segments, ""));
}

/// Empty for a path that is left out.
std::optional<std::string> fit_path(const DraftRule& rule, const std::string& path,
                                    std::pair<int, int> behind, Report& report) {
  const auto say = [&](Effect effect, std::string_view what) {
    report.add(effect, rule.comment + ".paths", fmt::format("{} {}", text::quote(path), what));
  };
  if (path.empty() || path == "/") return "/";
  if (!path.starts_with('/')) {
    say(Effect::note, "matches nothing, since it does not start with /, and is left out");
    return std::nullopt;
  }

  const int own = strictness_of(rule.action);
  const bool nameable = policy::parse_prefix(path).has_value();
  if (nameable && path.ends_with('/')) {
    if (own < behind.second) say(Effect::looser, "also covers that path without its last slash");
    return path;
  }

  if (rule.action == "deny" && behind.first < own) {
    std::string folder = folder_above(path);
    say(Effect::stricter,
        fmt::format("denied every path that begins so, which no rule can say; all under {} is "
                    "denied instead. Narrow it, if whole segments were meant",
                    text::quote(folder)));
    return folder;
  }

  const Effect effect = behind.first < own ? Effect::looser : Effect::stricter;
  if (!nameable) {
    say(effect, "cannot be a rule's path, and is left out");
    return std::nullopt;
  }
  if (behind != std::pair{own, own})
    say(effect, "no longer covers a longer name that begins with it");
  return path;
}

/// Empty for a rule that is left out.
std::optional<DraftRule> fit_rule(DraftRule rule, std::span<const DraftRule> later,
                                  Report& report) {
  if (!rule.paths.empty()) {
    const std::pair<int, int> behind = strictness_behind(rule, later);
    for (const std::string& path : std::exchange(rule.paths, {})) {
      if (auto fitted = fit_path(rule, path, behind, report)) rule.paths.push_back(*fitted);
    }
    if (rule.paths.empty()) return std::nullopt;
    if (std::ranges::count(rule.paths, "/") > 0) rule.paths.clear();
  }

  if (const auto objection = objection_to(policy::to_toml(rule))) {
    report.add(rule.action == "allow" ? Effect::stricter : Effect::looser, rule.comment,
               "it is left out: " + *objection);
    return std::nullopt;
  }
  if (rule.clean_only && rule.action == "deny") {
    report.add(Effect::stricter, rule.comment, "it denies while tainted too");
  }
  return rule;
}

/// A `clean_only` rule, split by what would decide in its place while tainted. No rule allows while
/// clean and denies while tainted, so such a part is denied always.
std::vector<DraftRule> split_clean_only(const DraftRule& rule, std::span<const DraftRule> later,
                                        Report& report) {
  std::vector<DraftRule> parts;
  for (const DraftRule& other : later) {
    std::optional<DraftRule> part = other.clean_only ? std::nullopt : overlap_of(rule, other);
    if (!part) continue;

    part->clean_only = other.action == "ask";
    if (other.action == "deny") {
      part->action = "deny";
      report.add(Effect::stricter, rule.comment,
                 fmt::format("while tainted, {} denies it at {}, so there it is denied while clean "
                             "too. To be asked while tainted instead, make that \"{}\" with "
                             "clean_only = true",
                             other.comment, part->host.text, rule.action));
    }
    parts.push_back(*part);
    if (match_alike(*part, rule)) break;
  }

  // The last part is the whole rule, and those just before it that say the same add nothing.
  const auto same = [](const DraftRule& one, const DraftRule& other) {
    return one.action == other.action && one.clean_only == other.clean_only;
  };
  while (parts.size() > 1 && same(parts[parts.size() - 2], parts.back())) {
    parts.erase(parts.end() - 2);
  }
  return parts;
}

/// The last rule stands for the default, on the way in and on the way out.
std::vector<DraftRule> fit_rules(std::span<const DraftRule> original, Report& report) {
  std::vector<DraftRule> fitted;
  for (std::size_t at = 0; at < original.size(); ++at) {
    if (auto rule = fit_rule(original[at], original.subspan(at + 1), report)) {
      fitted.push_back(std::move(*rule));
    }
  }

  std::vector<DraftRule> rules;
  for (std::size_t at = 0; at < fitted.size(); ++at) {
    if (!fitted[at].clean_only || fitted[at].action == "deny") {
      rules.push_back(fitted[at]);
      rules.back().clean_only = false;
      continue;
    }
    const auto parts = split_clean_only(fitted[at], std::span{fitted}.subspan(at + 1), report);
    rules.insert(rules.end(), parts.begin(), parts.end());
  }
  return rules;
}

std::vector<std::string> private_addresses_in(Object& top) {
  std::vector<std::string> addresses;
  for (const Item& item : top.list("allow_private_addresses")) {
    const std::string toml = "network.allow_private = " + policy::toml_list({item.text});
    if (!net::parse_address(item.text)) {
      // Here a range would open every address in it.
      top.report().add(
          Effect::note, item.where,
          text::quote(item.text) +
              " matches nothing, since Prax takes only single addresses, and is left out");
    } else if (const auto objection = objection_to(toml)) {
      top.report().add(Effect::stricter, item.where, "it is left out: " + *objection);
    } else {
      addresses.push_back(item.text);
    }
  }
  return addresses;
}

}  // namespace

std::string from_prax(Object& top) {
  Report& report = top.report();
  const std::string fallback = action_in(top, "default", "ask");
  const std::vector<std::string> addresses = private_addresses_in(top);

  std::vector<DraftRule> original;
  for (Object& object : top.objects("rules")) {
    original.push_back(read_prax_rule(object));
  }
  top.leave_out_unknown(Effect::note, "Prax ignores this key, and so it is left out");
  if (original.size() > most_prax_rules) {
    report.refuse("rules", fmt::format("has more than {}", most_prax_rules));
  }
  if (report.mistake) return "";

  const auto needs_proxy = [](const DraftRule& rule) {
    return !rule.methods.empty() || !rule.paths.empty() || rule.host.text == "*";
  };
  if (const auto first = std::ranges::find_if(original, needs_proxy); first != original.end()) {
    report.add(
        Effect::note, first->comment,
        "methods, paths and \"*\" are read as Prax's forward proxy reads them. Its sandbox "
        "gate skips a rule with methods for HTTPS, ignores paths, and matches no host to \"*\"");
  }

  original.push_back({.comment = "the default", .host = {"*"}, .action = fallback});
  std::vector<DraftRule> rules = fit_rules(original, report);
  rules.pop_back();

  std::string toml = fmt::format("[network]\ndefault = {}\n", policy::toml_string(fallback));
  if (!addresses.empty()) toml += fmt::format("allow_private = {}\n", policy::toml_list(addresses));
  for (const DraftRule& rule : rules) {
    toml += policy::to_toml(rule);
  }
  return toml;
}

}  // namespace tipstaff::importing
