#pragma once

#include <string>
#include <vector>

#include "tests/simulation/checker.hpp"

namespace tipstaff::simulation {

/// Two agents, their launchers, a user and a person, each doing what it can at random. They use
/// stale ids as freely as good ones.
class Workload {
 public:
  Workload(Daemon& daemon, Checker& checker, Dice& dice, Fault fault);

  void act();

 private:
  struct Agent {
    AgentName name;
    std::vector<SessionId> sessions;
    std::vector<AttemptId> attempts;
    std::vector<AttemptId> execs;
  };

  void open_session(Agent& agent);
  void attempt(Agent& agent);
  void launch(Agent& agent);
  void tend_session(Agent& agent);
  void tend_attempt(Agent& agent);
  void tend_exec(Agent& agent);
  void answer(Agent& agent);

  void tell_gate(const Agent& agent, const gate::Input& input);
  SessionId some_session(const Agent& agent);
  const Question* some_question(const Agent& agent);
  std::string fresh_id() { return std::to_string(++ids_); }

  Daemon& daemon_;
  Checker& checker_;
  Dice& dice_;
  Fault fault_;
  std::vector<Agent> agents_;
  std::uint64_t ids_ = 0;
};

}  // namespace tipstaff::simulation
