// A turn: a child session that stands in for its parent until the next turn, or its deadline.
#include "kernel/gate/parts.hpp"

namespace tipstaff::gate {

bool is_turn(const Session& session) {
  return session.turn_ends != Instant{};
}

bool is_delegate(const Session& session) {
  return session.parent && !session.exec && !is_turn(session);
}

void end_earlier_turn(const Gate& gate, const Session& opening, Step& step) {
  if (!is_turn(opening)) return;
  for (const auto& [id, session] : gate.sessions) {
    if (is_turn(session) && session.parent == opening.parent) {
      return close_sessions(gate, {id}, step);
    }
  }
}

void count_for_conversation(const Gate& gate, const Session& session, const Budget& budget,
                            Step& step) {
  if (!is_turn(session)) return;
  const Session& parent = gate.sessions.at(session.parent.value());
  const Budget counted{
      .external = parent.budget.external + budget.external - session.budget.external,
      .total = parent.budget.total + budget.total - session.budget.total};
  step.record(ContentReceived{parent.id, counted});
  share_budget(gate, parent, counted, step);
}

}  // namespace tipstaff::gate
