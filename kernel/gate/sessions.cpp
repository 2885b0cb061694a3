// Open sessions: how they stay alive and how they close.
#include <algorithm>

#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {
namespace {

void close_one(const Gate& gate, const Session& session, Step& step) {
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == session.id) refuse_waiter(gate, waiter, Reason::abandoned, step);
  }
  for (const auto& [attempt, work] : gate.work) {
    if (work.session != session.id) continue;
    // An exec records its own ending.
    step.record(attempt == session.exec ? WorkEvent{WorkDone{attempt}} : WorkInterrupted{attempt});
  }
  for (const auto& [id, grant] : gate.grants) {
    if (grant.scope == Scope::session && grant.session == session.id) step.record(GrantEnded{id});
  }
  for (const auto& [id, sandbox] : gate.sandboxes) {
    if (sandbox.session == session.id) step.record(SandboxClosed{id});
  }

  step.record(SessionClosed{session.id});
  step.notify(session.id.text, Refusal{RefusalCode::unknown, "the session has closed"});
  if (session.lease) {
    step.send(lease_stream(step.agent(), *session.lease), lease::Input{lease::Release{}});
  }
  revoke_tokens(session.id.text, step);
  if (session.exec) revoke_tokens(session.exec->text, step);
}

/// A task resumes with all that its session had read by the end, not just when it parked.
void forget_session(Gate& gate, const SessionId& id) {
  const Session& last = gate.sessions.at(id);
  for (auto& [approval, open] : gate.questions) {
    if (open.origin && open.origin->id == id) open.origin = last;
  }
  for (auto& [approval, resume] : gate.resumes) {
    if (resume.origin.id == id) resume.origin = last;
  }
  leave_stains(gate, last);
  gate.sessions.erase(id);
}

}  // namespace

const Session* find_session(const Gate& gate, const SessionId& id) {
  const auto found = gate.sessions.find(id);
  return found == gate.sessions.end() ? nullptr : &found->second;
}

const Session* require_session(const Gate& gate, const SessionId& id, Step& step) {
  const Session* session = find_session(gate, id);
  if (session == nullptr) step.refuse(RefusalCode::unknown, "the session has closed");
  return session;
}

std::vector<const Session*> lineage(const Gate& gate, const Session* session) {
  std::vector<const Session*> line;
  while (session != nullptr) {
    line.push_back(session);
    session = session->parent ? find_session(gate, *session->parent) : nullptr;
  }
  return line;
}

Instant idle_deadline(const Session& session) {
  if (is_turn(session)) return session.turn_ends;
  if (is_taint_hold(session)) return session.holds_until;
  return session.seen + (is_delegate(session) ? timing::delegate_idle : timing::session_idle);
}

std::string subject_of(const SessionId& session, const Step& step) {
  return session == SessionId{} ? to_string(step.self()) : session.text;
}

void revoke_tokens(const std::string& subject, Step& step) {
  step.send(registry_stream(), registry::Input{registry::Revoke{step.agent(), subject}});
}

void close_sessions(const Gate& gate, const std::set<SessionId>& chosen, Step& step) {
  const auto is_chosen = [&](const Session* session) { return chosen.contains(session->id); };

  std::set<SessionId> closing;
  for (const auto& [id, session] : gate.sessions) {
    if (std::ranges::none_of(lineage(gate, &session), is_chosen)) continue;
    closing.insert(id);
    close_one(gate, session, step);
  }
  end_task_grants(gate, closing, step);
}

void on(const Gate& gate, const Renew& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;

  step.record(SessionRenewed{session->id});
  if (!session->lease) return keep_taint(*session, step);
  step.send(lease_stream(step.agent(), *session->lease), lease::Input{lease::Renew{}});
}

void on(const Gate& gate, const BeginTask& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;

  // Re-runs are counted by task, so a command that could begin tasks could multiply itself.
  if (session->relaunch) {
    return step.refuse(RefusalCode::forbidden, "a command that may be run again is one task");
  }

  end_task_grants(gate, {input.session}, step);
  step.record(TaskBegun{input.session, input.task});
  step.notify(input.session.text, Done{});
}

void on(const Gate& gate, const CloseSession& input, Step& step) {
  if (require_session(gate, input.session, step) == nullptr) return;
  close_sessions(gate, {input.session}, step);
}

void apply(Gate& gate, const SessionEvent& event, Instant now) {
  std::visit(
      Overloaded{
          [&](const SessionOpened& opened) { gate.sessions[opened.session.id] = opened.session; },
          [&](const SessionRenewed& renewed) { gate.sessions.at(renewed.session).seen = now; },
          [&](const TaskBegun& begun) { gate.sessions.at(begun.session).task = begun.task; },
          [&](const SessionClosed& closed) {
            remember_shared(gate, closed.session, now);
            forget_session(gate, closed.session);
          },
      },
      event);
}

}  // namespace tipstaff::gate
