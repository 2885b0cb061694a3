// For a harness that keeps no session, and has one opened for each thing that it does.
#pragma once

#include <memory>
#include <optional>

#include "actors/capabilities/session.hpp"

namespace tipstaff::capabilities {

/// A session that closes when it is dropped, so that its taint can lapse. Drop it on the loop.
class Errand {
 public:
  /// It is unattended if its harness would wait longer than an attended question stays open.
  static void open(const Bearer& bearer, const AgentName& agent, Duration patience,
                   Then<std::shared_ptr<Errand>> then);

  Errand(const Bearer& bearer, AgentName agent, OpenedSession opened)
      : bearer_{bearer}, agent_{std::move(agent)}, opened_{std::move(opened)} {}
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand();

  [[nodiscard]] Session& session() const { return *opened_.session; }
  [[nodiscard]] const SessionId& id() const { return opened_.facts.id; }

  /// As `Session::ask`, except that it spends no approval: the verdict is `ask`, and names it. A
  /// call that is allowed at once leaves a ticket, under its attempt's id.
  void inquire(const api::Call& call, Then<api::Ruling> then);

  /// As `Session::spend`, except that it uses up that approval or ticket even under a grant.
  void consume(const ApprovalId& id, const api::Call& call, Then<api::Ruling> then);

 private:
  Bearer bearer_;
  AgentName agent_;
  OpenedSession opened_;
};

/// As `Session::check`. An approval is its agent's, so this needs no session and records nothing.
void check_approval(const Bearer& bearer, const AgentName& agent, const ApprovalId& approval,
                    Then<api::Progress> then);

}  // namespace tipstaff::capabilities
