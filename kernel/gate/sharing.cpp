// Sessions that serve one model from several processes: an agent's gateways, and the hooks of one
// conversation.
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {
namespace {

/// A client may restart all its servers, and its model has forgotten nothing by that.
const Session* fellow_of(const Gate& gate, Instant now) {
  for (const auto& [id, session] : gate.sessions) {
    if (session.shared) return &session;
  }
  const bool recent = gate.last_shared && now < gate.last_shared->seen + timing::lease_cooling;
  return recent ? &*gate.last_shared : nullptr;
}

}  // namespace

const Session* find_named(const Gate& gate, const std::string& name, Principal by) {
  for (const auto& [id, session] : gate.sessions) {
    if (!name.empty() && session.name == name && session.by == by) return &session;
  }
  return nullptr;
}

void join_shared(const Gate& gate, Session& session, Instant now) {
  session.shared = true;
  const Session* fellow = fellow_of(gate, now);
  if (fellow == nullptr) return;

  session.root = fellow->root;
  session.budget = fellow->budget;
  if (fellow->taint) session.taint = fellow->taint;
  if (fellow->untrusted) session.untrusted = fellow->untrusted;
}

void share_budget(const Gate& gate, const Session& session, const Budget& budget, Step& step) {
  if (!session.shared) return;
  for (const auto& [id, fellow] : gate.sessions) {
    if (fellow.shared && id != session.id) step.record(ContentReceived{id, budget});
  }
}

void remember_shared(Gate& gate, const SessionId& closing, Instant now) {
  const Session& session = gate.sessions.at(closing);
  if (!session.shared) return;
  gate.last_shared = session;
  gate.last_shared->seen = now;
}

}  // namespace tipstaff::gate
