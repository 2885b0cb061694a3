// Sessions: how they open, stay alive and close.
#include "kernel/base/overloaded.hpp"
#include "kernel/gate/parts.hpp"
#include "kernel/machine/timing.hpp"

namespace tipstaff::gate {
namespace {

/// The session as it would open, or why it cannot.
tl::expected<Session, Refusal> new_session(const Gate& gate, const OpenSession& input,
                                           Instant now) {
  const auto refusal = [](RefusalCode code, const char* message) {
    return tl::unexpected<Refusal>{{code, message}};
  };
  if (input.id == SessionId{} || gate.sessions.contains(input.id)) {
    return refusal(RefusalCode::conflict, "a session needs a new id");
  }
  if (input.policy && input.by != Principal::person) {
    return refusal(RefusalCode::forbidden, "only a person chooses a policy");
  }

  Session session{.id = input.id,
                  .policy = input.policy,
                  .opened = now,
                  .seen = now,
                  .question_limit = input.question_limit,
                  .by = input.by};
  if (!policy_of(gate, session)) {
    return refusal(RefusalCode::invalid, "the session's policy is not recorded, or is not valid");
  }

  // An agent cannot shed taint by starting afresh: it may carry the data over itself.
  if (input.by == Principal::agent) session.taint = agent_taint(gate);
  return session;
}

void open_session(const Session& session, Step& step) {
  step.record(SessionOpened{session});
  keep_taint(session, step);
}

void revoke_tokens(const std::string& subject, Step& step) {
  step.send(registry_stream(), registry::Input{registry::Revoke{step.agent(), subject}});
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

std::string subject_of(const SessionId& session, const Step& step) {
  return session == SessionId{} ? to_string(step.self()) : session.text;
}

void close_session(const Gate& gate, const Session& session, Step& step) {
  for (const auto& [attempt, waiter] : gate.waiters) {
    if (waiter.session == session.id) refuse_waiter(gate, waiter, Reason::abandoned, step);
  }
  for (const auto& [attempt, work] : gate.work) {
    if (work.session != session.id) continue;
    // An exec records its own ending.
    step.record(attempt == session.exec ? WorkEvent{WorkDone{attempt}} : WorkInterrupted{attempt});
  }

  step.record(SessionClosed{session.id});
  step.notify(session.id.text, Refusal{RefusalCode::unknown, "the session has closed"});
  if (session.lease) {
    step.send(lease_stream(step.agent(), *session.lease), lease::Input{lease::Release{}});
  }
  revoke_tokens(session.id.text, step);
  if (session.exec) revoke_tokens(session.exec->text, step);
}

void on(const Gate& gate, const OpenSession& input, Step& step) {
  const auto session = new_session(gate, input, step.now());
  if (!session) return step.reply(session.error());
  open_session(*session, step);
}

void on(const Gate& gate, const Launch& input, Step& step) {
  auto session = new_session(gate, input.session, step.now());
  if (!session) {
    revoke_tokens(input.exec.text, step);
    return step.reply(session.error());
  }

  // One command can read and send, so its taint cannot wait for the read.
  const auto policy = policy_of(gate, *session);
  if (!session->taint && !policy->sandbox.private_paths.empty()) {
    session->taint = {"could read the workspace's private files", step.now(), session->id};
  }
  session->exec = input.exec;
  open_session(*session, step);

  const Standing standing{&*session, policy, session->taint};
  Verdict verdict = assess(standing, input.exec, input.command);
  if (verdict.outcome == Outcome::ask) {
    const Waiter waiter{.attempt = input.exec, .session = session->id, .action = input.command};
    verdict = await_answer(gate, standing, waiter, std::move(verdict), step);
  }
  step.send(exec_stream(step.agent(), input.exec),
            exec::Input{exec::Open{session->id, input.command, input.timeout, verdict}});
  step.reply(std::move(verdict));
}

void on(const Gate& gate, const Renew& input, Step& step) {
  const Session* session = require_session(gate, input.session, step);
  if (session == nullptr) return;

  step.record(SessionRenewed{session->id});
  if (!session->lease) return keep_taint(*session, step);
  step.send(lease_stream(step.agent(), *session->lease), lease::Input{lease::Renew{}});
}

void on(const Gate& gate, const CloseSession& input, Step& step) {
  if (const Session* session = require_session(gate, input.session, step)) {
    close_session(gate, *session, step);
  }
}

void on(const Gate& gate, const Tick& /*input*/, Step& step) {
  for (const auto& [id, session] : gate.sessions) {
    if (step.now() >= session.seen + timing::session_idle) close_session(gate, session, step);
  }
}

void apply(Gate& gate, const SessionEvent& event, Instant now) {
  std::visit(
      Overloaded{
          [&](const SessionOpened& opened) { gate.sessions[opened.session.id] = opened.session; },
          [&](const SessionRenewed& renewed) { gate.sessions.at(renewed.session).seen = now; },
          [&](const SessionClosed& closed) { gate.sessions.erase(closed.session); },
      },
      event);
}

}  // namespace tipstaff::gate
