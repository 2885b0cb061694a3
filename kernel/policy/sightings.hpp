// What recorded runs tried to reach, and how each attempt ended.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schemas/log.values.hpp"

namespace tipstaff::policy {

struct Sighting {
  /// A request or a connection.
  Action action;
  /// The last one that the attempt got.
  Verdict verdict;
};

struct RecordedRun {
  AgentName agent;
  Command command;
};

/// Reads a log in order, and keeps the traffic of the runs that are wanted.
class Sightings {
 public:
  struct Wanted {
    std::optional<AgentName> agent;
    std::optional<std::string> workspace;
    /// Otherwise only the one that started last.
    bool every_run = false;
  };

  explicit Sightings(Wanted wanted) : wanted_{std::move(wanted)} {}

  void read(const Record& record);

  [[nodiscard]] const std::vector<RecordedRun>& runs() const { return runs_; }
  [[nodiscard]] std::vector<Sighting> all() const;

 private:
  void note_launch(const AgentName& agent, const gate::Launch& launch);
  void note_reply(const Reply& reply);

  Wanted wanted_;
  std::vector<RecordedRun> runs_;
  std::set<SessionId> sessions_;
  std::map<AttemptId, Sighting> attempts_;
  std::set<ApprovalId> denied_;
};

}  // namespace tipstaff::policy
