// The gate's sub-states. Each has its own file, with the inputs that it takes and the events that
// it applies. This header is what they know of each other, and is private to the gate.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernel/gate/state.hpp"
#include "kernel/machine/step.hpp"

namespace tipstaff::gate {

/// Who attempts an action, and what binds them at this moment.
struct Standing {
  /// Null for the agent's own process.
  const Session* session = nullptr;
  std::shared_ptr<const policy::Policy> policy;
  std::optional<Taint> taint;
};

// policies.cpp
void on(const Gate& gate, const RecordPolicy& input, Step& step);
void on(const Gate& gate, const ApplyPolicy& input, Step& step);
void apply(Gate& gate, const PolicyEvent& event);

// sessions.cpp
void on(const Gate& gate, const OpenSession& input, Step& step);
void on(const Gate& gate, const Launch& input, Step& step);
void on(const Gate& gate, const Renew& input, Step& step);
void on(const Gate& gate, const CloseSession& input, Step& step);
void on(const Gate& gate, const Tick& input, Step& step);
void apply(Gate& gate, const SessionEvent& event, Instant now);

/// Null, with a refusal as the reply, when there is no such session.
const Session* require_session(const Gate& gate, const SessionId& id, Step& step);
void close_session(const Gate& gate, const Session& session, Step& step);

/// The notice subject of a session, or of the agent's own process for an empty id.
std::string subject_of(const SessionId& session, const Step& step);

// taint.cpp
void on(const Gate& gate, const Raise& input, Step& step);
void on(const Gate& gate, const Lapse& input, Step& step);
void apply(Gate& gate, const TaintEvent& event);

/// Gives the session a new lease for `taint`.
void take_lease(const Session& session, const Taint& taint, Step& step);

/// A tainted session whose lease has lapsed takes another before it acts.
void keep_taint(const Session& session, Step& step);

// judge.cpp
void on(const Gate& gate, const Judge& input, Step& step);
void on(const Gate& gate, const Vet& input, Step& step);

/// Empty when the session is unknown.
std::optional<Standing> standing_of(const Gate& gate, const SessionId& id);

/// The order of decision, up to the point where a person's answer would count.
Verdict assess(const std::optional<Standing>& standing, const AttemptId& attempt,
               const Action& action);

// questions.cpp
void on(const Gate& gate, const Answered& input, Step& step);
void on(const Gate& gate, const Reconsider& input, Step& step);
void on(const Gate& gate, const Withdraw& input, Step& step);
void apply(Gate& gate, const QuestionEvent& event);

/// Puts an attempt that needs an answer behind a question, opening one if none fits, and starts
/// the spend if it is approved already. Returns the verdict to give for now.
Verdict await_answer(const Gate& gate, const Standing& standing, Waiter waiter, Verdict verdict,
                     Step& step);

/// Judges a session's waiting attempts and open connections again.
void reconsider_session(const Gate& gate, const SessionId& session, Step& step);

void refuse_waiter(const Gate& gate, const Waiter& waiter, Reason reason, Step& step);
void withdraw_question(const ApprovalId& id, Step& step);

// work.cpp
void on(const Gate& gate, const Finish& input, Step& step);
void on(const Gate& gate, const Left& input, Step& step);
void on(const Gate& gate, const Restart& input, Step& step);
void apply(Gate& gate, const WorkEvent& event);

}  // namespace tipstaff::gate
