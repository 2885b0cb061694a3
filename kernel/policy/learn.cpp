#include "kernel/policy/learn.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <variant>

#include "kernel/action/action.hpp"
#include "kernel/net/request.hpp"
#include "kernel/policy/egress.hpp"
#include "kernel/policy/path.hpp"

namespace tipstaff::policy {
namespace {

/// How many paths a reader takes in at a glance.
constexpr std::size_t readable_paths = 5;

using Segments = std::vector<std::string>;

Result<std::shared_ptr<const Policy>> compile_drafts(const std::vector<DraftRule>& rules) {
  // A person may add any exception later, so addresses must not be what holds a request back.
  std::string toml = "[network]\nallow_private = ['0.0.0.0/0', '::/0']\n";
  for (const DraftRule& rule : rules) {
    toml += to_toml(rule);
  }
  return compile({.text = std::move(toml)});
}

/// Without the query, which no rule judges and which may hold a credential. A connection comes out
/// as a request with no method.
Request traffic_of(const Sighting& sighting) {
  if (const auto* connection = std::get_if<Connection>(&sighting.action)) {
    return {.host = connection->host, .port = connection->port};
  }
  Request request = std::get<Request>(sighting.action);
  request.query.reset();
  return request;
}

Verdict assess_sighting(const Policy& policy, const Sighting& sighting) {
  const auto* connection = std::get_if<Connection>(&sighting.action);
  return connection != nullptr ? assess(policy, *connection, {})
                               : assess(policy, std::get<Request>(sighting.action), {});
}

bool was_refused(const Verdict& verdict) {
  constexpr std::array for_want_of_consent{
      Reason::default_deny, Reason::unanswered,    Reason::abandoned,      Reason::withdrawn,
      Reason::parked,       Reason::approvals_off, Reason::unknown_session};
  return verdict.outcome == Outcome::deny &&
         std::ranges::count(for_want_of_consent, verdict.reason) == 0;
}

std::string cause_of_refusal(const Verdict& verdict) {
  if (verdict.reason == Reason::person_denied) return "a person denied it";
  if (verdict.reason == Reason::deny_rule) return "a rule denies it";
  if (verdict.reason == Reason::canary) return "it carried a canary";
  if (verdict.reason == Reason::non_public_address) {
    return verdict.detail + " is not a public address; see network.allow_private";
  }
  return fmt::format("it was refused ({})", name_of(verdict.reason));
}

bool can_be_named(const Request& request) {
  if (request.method.empty()) return true;
  if (loosen(request.path).climbs) return false;
  if (request.method == "GET" || request.method == "POST") return true;

  const auto policy = compile_drafts({{.host = {"*"}, .methods = {request.method}}});
  const Request probe{.method = request.method, .host = {"host"}, .port = 1, .path = "/"};
  return policy && assess(**policy, probe, {}).outcome == Outcome::allow;
}

std::string joined(const Segments& segments) {
  std::string path;
  for (const std::string& segment : segments) {
    path += segment;
  }
  return path;
}

/// Replaces paths by their common prefix of `depth` segments where that saves most, until they are
/// few enough.
void merge_at(std::size_t depth, std::set<Segments>& paths) {
  std::map<Segments, std::vector<Segments>> families;
  for (const Segments& path : paths) {
    if (path.size() < depth) continue;
    families[{path.begin(), path.begin() + static_cast<std::ptrdiff_t>(depth)}].push_back(path);
  }

  std::vector<std::pair<Segments, std::vector<Segments>>> by_size{families.begin(), families.end()};
  std::ranges::stable_sort(by_size, std::greater{},
                           [](const auto& one) { return one.second.size(); });
  for (const auto& [prefix, members] : by_size) {
    if (paths.size() <= readable_paths || members.size() < 2) break;
    for (const Segments& member : members) {
      paths.erase(member);
    }
    paths.insert(prefix);
  }
}

/// Empty for "any path", which a method that writes gets only by using "/" itself.
std::vector<std::string> covering_paths(const std::set<Segments>& seen, bool only_reads) {
  // In sorted order, the paths under one come right after it.
  std::set<Segments> paths;
  std::size_t deepest = 0;
  for (const Segments& path : seen) {
    if (!paths.empty() && std::ranges::mismatch(*paths.rbegin(), path).in1 == paths.rbegin()->end())
      continue;
    paths.insert(path);
    deepest = std::max(deepest, path.size());
  }

  for (std::size_t depth = deepest; depth > 0; --depth) {
    merge_at(depth, paths);
  }
  if (paths.contains({}) || (only_reads && paths.size() > readable_paths)) return {};

  std::vector<std::string> prefixes(paths.size());
  std::ranges::transform(paths, prefixes.begin(), joined);
  return prefixes;
}

struct Usage {
  std::set<std::string> methods;
  std::set<Segments> paths;
  std::size_t count = 0;
  /// How many of them never left.
  std::size_t stopped = 0;
  bool clean_only = false;

  void add(const Usage& other) {
    methods.insert(other.methods.begin(), other.methods.end());
    paths.insert(other.paths.begin(), other.paths.end());
    count += other.count;
    stopped += other.stopped;
    clean_only = clean_only || other.clean_only;
  }
};

/// By method, with HEAD under GET, and connections under "".
using Usages = std::map<std::string, Usage>;

std::string comment_on(const Usage& usage) {
  const bool uninspected = usage.methods.contains("");
  std::string comment = fmt::format("{} {}{}", usage.count, uninspected ? "connection" : "request",
                                    usage.count == 1 ? "" : "s");
  if (usage.stopped > 0) comment += fmt::format(", {} not let through", usage.stopped);
  if (uninspected) comment += ". Uninspected: this allows anything on the port";
  return comment + ".";
}

std::vector<DraftRule> rules_for(const net::Endpoint& place, const Usages& usages) {
  // A rule for a connection covers every request as well.
  const bool uninspected = usages.contains("");

  std::map<std::vector<std::string>, Usage> by_paths;
  for (const auto& [method, usage] : usages) {
    by_paths[uninspected ? Segments{} : covering_paths(usage.paths, method == "GET")].add(usage);
  }

  std::vector<DraftRule> rules;
  for (const auto& [paths, usage] : by_paths) {
    rules.push_back({.comment = comment_on(usage),
                     .host = place.host,
                     .ports = {place.port},
                     .paths = paths,
                     .clean_only = usage.clean_only});
    if (!uninspected) rules.back().methods.assign(usage.methods.begin(), usage.methods.end());
  }
  return rules;
}

/// Rules that keep `allowing` from covering what was refused.
std::vector<DraftRule> guards_for(const std::vector<const Sighting*>& refused,
                                  const std::vector<DraftRule>& allowing) {
  const auto policy = compile_drafts(allowing);

  std::map<std::string, DraftRule> guards;
  for (const Sighting* sighting : refused) {
    if (policy && assess_sighting(**policy, *sighting).outcome != Outcome::allow) continue;

    const Request request = traffic_of(*sighting);
    DraftRule guard{
        .comment = "Kept out of a rule below: " + cause_of_refusal(sighting->verdict) + ".",
        .host = request.host,
        .ports = {request.port},
        .action = sighting->verdict.reason == Reason::deny_rule ? "deny" : "ask"};
    if (!request.method.empty() && can_be_named(request)) guard.methods = {request.method};
    if (const Segments path = nameable_segments(request.path); !path.empty())
      guard.paths = {joined(path)};
    guards.emplace(to_toml(guard), guard);
  }

  std::vector<DraftRule> rules;
  rules.reserve(guards.size());
  for (auto& [toml, guard] : guards) {
    rules.push_back(std::move(guard));
  }
  std::ranges::stable_partition(rules, [](const DraftRule& rule) { return rule.action == "deny"; });
  return rules;
}

Usage usage_of(const Request& request, const Verdict& verdict) {
  return {.methods = {request.method},
          .paths = {nameable_segments(request.path)},
          .count = 1,
          .stopped = verdict.outcome == Outcome::allow ? 0U : 1U,
          .clean_only = std::ranges::count(verdict.asked, Reason::clean_only) > 0};
}

}  // namespace

Lesson learn(std::span<const Sighting> sightings, const Policy& base) {
  std::map<net::Endpoint, Usages> places;
  std::vector<const Sighting*> refused;
  std::set<std::string> left_out;

  for (const Sighting& sighting : sightings) {
    const Request request = traffic_of(sighting);
    const auto leave_out = [&](std::string_view cause) {
      const Action shown = request.method.empty() ? sighting.action : Action{request};
      left_out.insert(fmt::format("{}: {}", summary_of(shown), cause));
    };

    if (was_refused(sighting.verdict)) {
      refused.push_back(&sighting);
      leave_out(cause_of_refusal(sighting.verdict));
    } else if (assess_sighting(base, sighting).outcome == Outcome::allow) {
      continue;
    } else if (!can_be_named(request)) {
      leave_out("its method or path is ambiguous");
    } else {
      Usages& usages = places[{request.host, request.port}];
      usages[request.method == "HEAD" ? "GET" : request.method].add(
          usage_of(request, sighting.verdict));
    }
  }

  std::vector<DraftRule> allowing;
  for (const auto& [place, usages] : places) {
    std::ranges::move(rules_for(place, usages), std::back_inserter(allowing));
  }

  Lesson lesson{.rules = guards_for(refused, allowing),
                .left_out = {left_out.begin(), left_out.end()}};
  std::ranges::move(allowing, std::back_inserter(lesson.rules));
  return lesson;
}

}  // namespace tipstaff::policy
