// What a report shows, gathered from a range of records.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replay/timeline.hpp"
#include "replay/verify.hpp"

namespace tipstaff::replay {

/// Without an end, it lasted beyond the range.
struct Interval {
  Instant begin;
  std::optional<Instant> end;
};

struct Lane {
  /// The time axis is cut into this many slots, so that a lane's size is bounded.
  static constexpr std::size_t slots = 160;

  AgentName agent;
  /// Empty for the agent's own traffic.
  SessionId session;
  /// Its command, safe to print.
  std::string command;
  Interval life;
  /// When each leg reached this session.
  std::optional<Taint> taint;
  std::optional<Taint> untrusted;
  /// How many attempts were allowed and denied in each slot.
  std::map<std::size_t, std::uint64_t> allowed;
  std::map<std::size_t, std::uint64_t> denied;
};

/// A question, and what came of it.
struct Inquiry {
  AgentName agent;
  Question question;
  /// Until it was answered or had ended.
  Interval waiting;
  bool approved = false;
  /// Safe to print.
  std::vector<std::string> ending;
};

/// A host or a tool.
struct Target {
  std::uint64_t allowed = 0;
  std::uint64_t asked = 0;
  std::uint64_t denied = 0;
  /// Allowed while the session was tainted.
  std::uint64_t while_tainted = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

struct SecretUses {
  std::uint64_t count = 0;
  std::set<std::string> hosts;
};

struct Incident {
  /// Of each list below. What is past it is counted in `left_out`.
  static constexpr std::size_t longest_list = 2000;

  Range range;
  Instant begin;
  Instant end;
  Result<Verification> verification;
  /// Why the records could not be read to the end of the range, if they could not.
  std::optional<std::string> cut_short;

  Target total;
  std::vector<Lane> lanes;
  std::vector<Inquiry> inquiries;
  std::map<std::string, Target> hosts;
  std::map<std::string, Target> tools;
  std::map<std::string, SecretUses> secrets;
  std::vector<Entry> entries;
  /// Whether `entries` also has the attempts that a rule allowed, and their outcomes.
  bool with_routine = true;
  std::set<std::string> left_out;
};

/// Of the filter, only the agent and the session apply. The whole log is verified.
Incident gather_incident(const store::Reader& log, Range range, const Filter& filter,
                         const Progress& progress);

/// One page that needs no other file and runs no script.
std::string to_html(const Incident& incident);

}  // namespace tipstaff::replay
