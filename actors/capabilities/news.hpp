#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "schemas/api.values.hpp"

namespace tipstaff::capabilities {

/// Picks out of the log what the launcher of one exec should hear.
class NewsDesk {
 public:
  NewsDesk(AgentName agent, SessionId session, AttemptId exec, Command command);

  /// Takes each record, in order.
  void see(const Record& record);

  /// For a launcher that was away when its command was admitted.
  void recall_admission();

  [[nodiscard]] bool has_news() const { return !news_.empty(); }
  std::vector<api::News> take() { return std::exchange(news_, {}); }

 private:
  void see_gate(const gate::Input& input, const Verdict& verdict);
  void see_hold(const Record& record);
  void see_notice(const Notice& notice);
  void remember_allowed(const AttemptId& attempt, const Action& action);
  [[nodiscard]] Action action_of(const gate::Vet& vet) const;
  void report(const Action& action, const Verdict& verdict);

  AgentName agent_;
  SessionId session_;
  AttemptId exec_;
  Command command_;

  /// By attempt, until its final verdict.
  std::map<std::string, Action> held_;
  /// The latest allowed attempts, whose addresses may yet be refused. It is a ring.
  std::vector<std::pair<AttemptId, Action>> allowed_;
  std::size_t allowed_count_ = 0;
  std::vector<api::News> news_;
};

}  // namespace tipstaff::capabilities
