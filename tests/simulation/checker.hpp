// Holds a simulated daemon to the promises. It knows what the clients and the person did and what
// they were told, keeps its own account of that, and never asks the kernel what ought to happen.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "tests/simulation/catalogue.hpp"
#include "tests/simulation/daemon.hpp"

namespace tipstaff::simulation {

struct Violation {
  /// The promise, or "every question ends".
  std::string check;
  std::string detail;
};

/// How often the interesting things happened, so that a run cannot pass by doing nothing.
struct Tally {
  std::uint64_t steps = 0;
  std::uint64_t approved = 0;
  std::uint64_t granted = 0;
  std::uint64_t user_said = 0;
  std::uint64_t resumed = 0;
  std::uint64_t crashes = 0;
  std::uint64_t records_lost = 0;
};

class Checker {
 public:
  explicit Checker(Tally& tally) : tally_{tally} {}

  /// Before the attempt is submitted. `session` is empty for the agent itself.
  void attempted(const AgentName& agent, const AttemptId& attempt, const SessionId& session,
                 const Deed& deed);
  void person_answers(const Question& shown, const approval::Decide& answer);

  /// Told when it is asked for, since a crash can lose the reply and keep the session.
  void delegating(const SessionId& child, const SessionId& parent) {
    roots_[child] = root_of(parent);
  }
  void user_names_floor() { ++consents_; }

  void released(const Record& record, const Daemon& daemon);

  /// Clients that were waiting have lost their connections. The log keeps `kept` records.
  void crashed(std::uint64_t kept);

  /// Once all is quiet, and every deadline has passed.
  void check_end(const Daemon& daemon, Fault fault, bool through_encoding);

  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

 private:
  /// What a session and its delegates are known to have read.
  struct Family {
    bool tainted = false;
    bool untrusted = false;
  };

  /// With all that had been acknowledged when it was made.
  struct Attempt {
    const Deed* deed = nullptr;
    SessionId session;
    Family legs;
    bool session_closed = false;
    std::uint64_t moment = 0;
    /// For the agent itself: until when one of its sessions' leases must last.
    Instant agent_tainted_until;
  };

  struct Consent {
    const Deed* deed = nullptr;
    SessionId session;
    bool tainted = false;
    std::set<Scope> scopes;
    Instant deadline;
    bool used = false;
    /// When its denial or revocation was acknowledged.
    std::optional<std::uint64_t> taken_back;
  };

  void require(bool holds, const char* check, const char* detail);
  void note_acknowledgement(const Record& record, const Daemon& daemon);
  void note_opening(const gate::OpenSession& opening, const Record& record);
  void note_taint(const SessionId& session, const Record& record);
  void check_verdict(const Verdict& verdict, const Record& record, const Daemon& daemon);
  void check_answer(const Verdict& verdict, const Attempt& attempt, const Record& record,
                    const Daemon& daemon);
  void check_replay(const Daemon& daemon, Fault fault, bool through_encoding);
  [[nodiscard]] const SessionId& root_of(const SessionId& session) const;

  Tally& tally_;
  std::optional<Violation> violation_;
  std::uint64_t moment_ = 0;
  std::map<AttemptId, Attempt> attempts_;
  std::set<AttemptId> waiting_;
  /// The record that released each attempt. Empty once a power cut has lost it.
  std::map<AttemptId, std::optional<std::uint64_t>> done_;
  std::map<ApprovalId, Consent> consents_by_id_;
  std::map<SessionId, SessionId> roots_;
  std::map<SessionId, Family> families_;
  std::set<SessionId> closed_;
  std::map<AgentName, Instant> last_taint_;
  std::uint64_t consents_ = 0;
};

}  // namespace tipstaff::simulation
