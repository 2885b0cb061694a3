#include "tools/cli/run_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "kernel/text/explain.hpp"
#include "kernel/text/printable.hpp"

namespace tipstaff::cli {
namespace {

constexpr std::size_t most_groups = 8;

std::optional<Connection> destination_of(const Action& action) {
  if (const auto* connection = std::get_if<Connection>(&action)) return *connection;
  if (const auto* request = std::get_if<Request>(&action)) {
    return Connection{.host = request->host, .port = request->port};
  }
  return std::nullopt;
}

/// Where no rule matched and no person said no, a new rule is the way to allow it.
bool lacks_rule(const Verdict& verdict) {
  return verdict.reason == Reason::default_deny ||
         (verdict.asked == std::vector{Reason::default_ask} &&
          verdict.reason != Reason::person_denied);
}

}  // namespace

void DenialTally::add(const Action& action, const Verdict& verdict) {
  const auto destination = destination_of(action);
  if (verdict.outcome != Outcome::deny || !destination) return;
  ++total_;

  const auto group = std::ranges::find_if(groups_, [&](const Group& known) {
    return known.destination == *destination && known.first.reason == verdict.reason;
  });
  if (group != groups_.end()) {
    ++group->count;
  } else if (groups_.size() < most_groups) {
    groups_.push_back({.destination = *destination, .first = verdict, .count = 1});
  }
}

std::string DenialTally::summary(const std::string& policy_file) const {
  if (total_ == 0) return "";

  std::string lines = fmt::format("tipstaff: {} {} denied in this run\n", total_,
                                  total_ == 1 ? "request was" : "requests were");
  std::string rules;
  std::size_t shown = 0;
  for (const auto& [destination, first, count] : groups_) {
    const std::string host = text::printable(destination.host.text);
    auto [why, next] = text::explain(first);
    why.erase(0, why.rfind('\n') + 1);
    lines += fmt::format("  {} to {} port {}: {}\n", count, host, destination.port, why);
    shown += count;

    const auto rule = fmt::format(
        "    [[network.rule]]\n    host = \"{}\"\n    ports = [{}]\n    action = \"allow\"\n", host,
        destination.port);
    if (!lacks_rule(first)) {
      if (!next.empty()) lines += fmt::format("    {}\n", next);
    } else if (rules.find(rule) == std::string::npos) {
      rules += rule;
    }
  }

  if (shown < total_) lines += fmt::format("  {} more, in: tipstaff log\n", total_ - shown);
  if (rules.empty()) return lines;
  return fmt::format(
      "{}  To allow what no rule matched, add this to {}:\n{}", lines,
      policy_file.empty() ? "a file, and pass it as --policy" : text::printable(policy_file),
      rules);
}

}  // namespace tipstaff::cli
