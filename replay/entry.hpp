// One line of a timeline.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "schemas/log.values.hpp"

namespace tipstaff::replay {

enum class Topic : std::uint8_t {
  verdict,
  outcome,
  question,
  answer,
  grant,
  taint,
  content,
  session,
  exec,
  policy,
  other,
};

std::string_view name_of(Topic topic);

struct Entry {
  std::uint64_t seq = 0;
  Instant time;
  AgentName agent;
  SessionId session;
  Topic topic = Topic::other;
  /// The attempt, approval or grant that it is about, if any, and that one's action.
  std::string id;
  std::shared_ptr<const Action> action;

  std::optional<Verdict> verdict;
  std::optional<gate::Finish> finish;
  /// Safe to print. Verdicts and outcomes have none: they are many, and most are never shown.
  std::string words;
};

/// Null for an action that sends nothing to a host.
const Host* host_of(const Action& action);

/// A command is a call of the tool "exec". Empty for traffic.
std::string_view tool_of(const Action& action);

/// Whether the action was held or parked. Spending an earlier answer is neither.
bool waits_for_person(const Verdict& verdict);

/// "allowed", "denied" or "asked".
std::string_view past_tense(Outcome outcome);

std::string reasons_on_one_line(const Verdict& verdict);

/// What happened, on one line that is safe to print.
std::string describe(const Entry& entry);

std::string to_text(const Entry& entry);
std::string to_json(const Entry& entry);

}  // namespace tipstaff::replay
