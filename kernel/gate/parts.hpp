// The gate's sub-states. Each has its own file, with the inputs that it takes and the events that
// it applies. This header is what they know of each other, and is private to the gate.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/gate/state.hpp"
#include "kernel/machine/step.hpp"

namespace tipstaff::gate {

/// Who attempts an action, and what binds them at this moment.
struct Standing {
  /// Null for the agent's own process.
  const Session* session = nullptr;
  std::shared_ptr<const policy::Policy> policy;
  std::optional<Taint> taint;
  /// Null where no tool's definition is at stake.
  const Gate* gate = nullptr;
};

// policies.cpp
void on(const Gate& gate, const RecordPolicy& input, Step& step);
void on(const Gate& gate, const ApplyPolicy& input, Step& step);
void apply(Gate& gate, const PolicyEvent& event, Instant now);

/// Derives the policies in force, after a change to the recorded ones or to the active skills.
void extend_policies(Gate& gate);

// opening.cpp
void on(const Gate& gate, const OpenSession& input, Step& step);
void on(const Gate& gate, const Launch& input, Step& step);

// sessions.cpp
void on(const Gate& gate, const Renew& input, Step& step);
void on(const Gate& gate, const BeginTask& input, Step& step);
void on(const Gate& gate, const CloseSession& input, Step& step);
void apply(Gate& gate, const SessionEvent& event, Instant now);

/// Null, with a refusal as the reply, when there is no such session.
const Session* require_session(const Gate& gate, const SessionId& id, Step& step);

/// The session, its parent, and so on up. Empty for null.
std::vector<const Session*> lineage(const Gate& gate, const Session* session);

Instant idle_deadline(const Session& session);

/// Closes them with their delegates and sandboxes. At most once in a step.
void close_sessions(const Gate& gate, const std::set<SessionId>& chosen, Step& step);

void revoke_tokens(const std::string& subject, Step& step);

/// The notice subject of a session, or of the agent's own process for an empty id.
std::string subject_of(const SessionId& session, const Step& step);

// taint.cpp
void on(const Gate& gate, const Raise& input, Step& step);
void on(const Gate& gate, const HoldTaint& input, Step& step);
void on(const Gate& gate, const Lapse& input, Step& step);
void apply(Gate& gate, const TaintEvent& event, Instant now);

/// A tainted session that has no lease takes one before it acts.
void keep_taint(const Session& session, Step& step);

/// Each raises a leg for the open sessions of the session's family that lack it.
void raise_private(const Gate& gate, const Session& session, const Taint& taint, Step& step);
void raise_untrusted(const Gate& gate, const Session& session, const Taint& untrusted, Step& step);

// private_files.cpp
void on(const Gate& gate, const ShareFolders& input, Step& step);
void on(const Gate& gate, const MarkFiles& input, Step& step);
void on(const Gate& gate, const ResolveStain& input, Step& step);
void on(const Gate& gate, const ClearMarks& input, Step& step);
void apply(Gate& gate, const FileEvent& event, Instant now);

/// Notes the folders that a tainted session leaves unswept.
void leave_stains(Gate& gate, const Session& closed);

// content.cpp
void on(const Gate& gate, const Receive& input, Step& step);
void on(const Gate& gate, const Leak& input, Step& step);
void apply(Gate& gate, const ContentEvent& event, Instant now);

/// With approvals off: the verdict for an action that needs an answer.
Verdict without_approvals(const Gate& gate, const Standing& standing, const Action& action,
                          Verdict asking, Step& step);

// scanning.cpp
void on(const Gate& gate, const Screen& input, Step& step);

/// Flags or blocks content that is arriving, if what was found in it counts.
void judge_arrival(const Gate& gate, const Session& session, const Receive& input, Step& step);

// tools.cpp

/// An agent's command is judged as a call of this tool.
constexpr std::string_view command_tool = "exec";

Verdict assess_tool(const Standing& standing, const ToolCall& call);
Verdict assess_command(const Standing& standing, const Command& command);
std::optional<Digest> canary_in(const Command& command);

/// What the user would have to say to pass the floor. Empty for an action that is no tool's floor.
std::string floor_sentence(const Standing& standing, const Action& action);

/// Whether a question about the action parks, rather than being waited for.
bool parks(const Standing& standing, const Action& action, const Verdict& asking);

/// Raises the legs of an allowed tool, in the record that allows it.
void before_running(const Gate& gate, const Standing& standing, const Action& action, Step& step);

// pins.cpp
void on(const Gate& gate, const Define& input, Step& step);
void apply(Gate& gate, const ToolPinned& event, Instant now);

/// Whether the tool is pinned, and the call comes with another definition or with none.
bool has_changed(const Gate& gate, const ToolCall& call);

/// A changed tool's call is allowed only by a person, and that moves its pin.
void pin_allowed(const Gate& gate, const ToolCall& call, Step& step);

// sharing.cpp

/// Puts a new session into the family of the agent's shared ones, with their legs and budget.
void join_shared(const Gate& gate, Session& session, Instant now);
void share_budget(const Gate& gate, const Session& session, const Budget& budget, Step& step);
void remember_shared(Gate& gate, const SessionId& closing, Instant now);

// browser.cpp
void on(const Gate& gate, const PassBrowser& input, Step& step);
void apply(Gate& gate, const BrowserPassed& event, Instant now);

// hosting.cpp
void on(const Gate& gate, const CloseSandbox& input, Step& step);
void apply(Gate& gate, const SandboxEvent& event, Instant now);

/// Moves the sandbox of a command that was not denied on to that command's phase.
void enter_phase(const Gate& gate, const Session& command, Step& step);

/// Why the launch may not open this session, if it may not.
std::optional<Refusal> refusal_to_host(const Gate& gate, const Launch& input,
                                       const Session& session);

/// Adds a reason to ask for a command that its phase does not list.
Verdict with_phase_question(const Standing& standing, const Command& command, Verdict verdict);

// turns.cpp
void end_earlier_turn(const Gate& gate, const Session& opening, Step& step);

/// Counts what a turn has read, which brings it to `budget`, for its parent too.
void count_for_conversation(const Gate& gate, const Session& session, const Budget& budget,
                            Step& step);

// judge.cpp
void on(const Gate& gate, const Judge& input, Step& step);
void on(const Gate& gate, const Vet& input, Step& step);

/// Empty when the session is unknown.
std::optional<Standing> standing_of(const Gate& gate, const SessionId& id);

/// The order of decision, up to the point where a person's answer would count.
Verdict assess(const std::optional<Standing>& standing, const AttemptId& attempt,
               const Action& action);

/// The whole order of decision, with what it takes to use a grant or to ask.
Verdict decide(const Gate& gate, const std::optional<Standing>& standing, const Waiter& attempt,
               Step& step);

Verdict concluded(Verdict verdict, Outcome outcome, Reason reason);

// waiters.cpp
void on(const Gate& gate, const Reconsider& input, Step& step);

/// Puts an attempt behind a question, opening one if none fits, and starts the spend if that is
/// approved already. Returns the verdict to give for now.
Verdict await_answer(const Gate& gate, const Standing& standing, Waiter waiter, Verdict asking,
                     Step& step);

/// The judgement after the spend. An approval that no longer suffices is lost, not returned.
void use_spend(const Gate& gate, const Question& question, const Waiter& waiter, Step& step);

/// Ends the wait with a final verdict.
void settle(const Waiter& waiter, const Verdict& verdict, Step& step);

void refuse_waiter(const Gate& gate, const Waiter& waiter, Reason reason, Step& step);
void reconsider_later(const Waiter& waiter, Step& step);

/// Judges a session's waiting attempts and open connections again.
void reconsider_session(const Gate& gate, const SessionId& session, Step& step);

// questions.cpp
void on(const Gate& gate, const Answered& input, Step& step);
void on(const Gate& gate, const Withdraw& input, Step& step);
void apply(Gate& gate, const QuestionEvent& event, Instant now);

/// Reasons to ask, and whether the session was tainted.
struct Grounds {
  const std::vector<Reason>& reasons;
  bool tainted;
};

/// An answer covers only what the person was shown.
bool answer_covers(const Grounds& shown, const Grounds& asked);

/// Makes room for it by forgetting the oldest.
void keep_answer(Gate& gate, const Answer& answer);

/// Asks the approval to spend itself. Until it answers, nobody else can claim it.
void claim(const OpenQuestion& open, const AttemptId& claimant, Step& step);

/// Closes the question in the gate first, and then tells its approval.
void withdraw_question(const Gate& gate, const OpenQuestion& open, ApprovalStatus status,
                       Step& step);

// tickets.cpp
void apply(Gate& gate, const TicketEvent& event, Instant now);

/// As `decide`, for a harness that hands in an id for each call.
Verdict decide_ticketed(const Gate& gate, const std::optional<Standing>& standing,
                        const Waiter& attempt, Step& step);

// grants.cpp
void on(const Gate& gate, const Revoke& input, Step& step);
void apply(Gate& gate, const GrantEvent& event, Instant now);

/// Null when none covers the action for these reasons.
const Grant* covering_grant(const Gate& gate, const Standing& standing, const Action& action,
                            const std::vector<Reason>& asked, Instant now);

/// False when the scope is `once`, or its session or task is over: the answer then counts once.
bool can_grant(const Gate& gate, const Question& question, Scope scope);

/// Also settles the other questions that the grant covers.
void give_grant(const Gate& gate, const OpenQuestion& open, Step& step);

/// Ends the grants of tasks that nothing carries on once the `leaving` sessions have left them.
void end_task_grants(const Gate& gate, const std::set<SessionId>& leaving, Step& step);

/// Tells every session that it has lost a grant, so that open connections are judged again.
void announce_lost_grant(const Gate& gate, Step& step);

// parking.cpp
void on(const Gate& gate, const Acknowledge& input, Step& step);
void apply(Gate& gate, const ParkingEvent& event, Instant now);

bool may_resume(const Gate& gate, const Session& session);

/// The session that goes on when what this one parks is approved: itself, unless it works for a
/// command that is to be run again.
Session origin_of_parked(const Gate& gate, const Session& session);

/// Tells the task of a parked question that the question now has this status.
void report_parked(const Gate& gate, const OpenQuestion& open, ApprovalStatus status, Step& step);

/// Counts a resume of the task. `whole_task` also takes the task's other due resumes.
void take_resume(const Gate& gate, const Resume& resume, bool whole_task, Step& step);

/// Whether a sandboxed command of the task is under way.
bool is_running(const Gate& gate, const TaskId& task);

// secrets.cpp
void on(const Gate& gate, const Supplied& input, Step& step);
void apply(Gate& gate, const SecretUsed& event, Instant now);

Verdict assess_secret(const Standing& standing, const SecretUse& use);

// skills.cpp
void on(const Gate& gate, const SyncSkills& input, Step& step);
void on(const Gate& gate, const WithdrawSkill& input, Step& step);
void on(const Gate& gate, const NoteInstall& input, Step& step);
void apply(Gate& gate, const SkillEvent& event, Instant now);

/// For a setup request whose approval has just been spent.
void activate_skill(const Gate& gate, const SkillSetup& setup, Step& step);

void note_supplied(const Gate& gate, const SecretName& secret, Step& step);

// work.cpp

/// The verdict for work under way whose approval still covers it. Empty for any other.
std::optional<Verdict> still_approved(const Gate& gate, const Standing& standing,
                                      const Judge& input);

void on(const Gate& gate, const Finish& input, Step& step);
void on(const Gate& gate, const Left& input, Step& step);
void on(const Gate& gate, const Restart& input, Step& step);
void apply(Gate& gate, const WorkEvent& event, Instant now);

}  // namespace tipstaff::gate
