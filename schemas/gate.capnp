@0xe0655829ddb4846b;
# The gate: gives every verdict for one agent, so that its policy, questions and taint cannot race.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::gate");

struct RecordedPolicy {
  digest @0 :Data $V.as("Digest");
  source @1 :T.PolicySource;
}

struct Session {
  id @0 :Text $V.as("SessionId");
  policy @1 :Data $V.as("Digest") $V.optional;  # Null: the agent's default, whatever it is then.
  taint @2 :T.Taint $V.optional;  # Once set, it stays for the session's life.
  lease @3 :Text $V.as("LeaseId") $V.optional;  # The live lease that it holds.
  raises @4 :UInt32;  # How many leases it has held.
  opened @5 :Int64 $V.as("Instant");
  seen @6 :Int64 $V.as("Instant");  # When it was last renewed.
  exec @7 :Text $V.as("AttemptId") $V.optional;  # The exec that it was opened for, and ends with.
  questionLimit @8 :UInt32;
  by @9 :T.Principal;

  parent @10 :Text $V.as("SessionId") $V.optional;  # Set for a delegate and for a session's sandbox.
  root @11 :Text $V.as("SessionId");  # The first of its family. A family shares its legs.
  depth @12 :UInt32;

  task @13 :Text $V.as("TaskId");
  unattended @14 :Bool;
  relaunch @15 :Relaunch $V.optional;

  untrusted @16 :T.Taint $V.optional;  # The untrusted leg, as `taint` is the private one.
  budget @17 :Budget;
  consent @18 :Consent $V.optional;

  shared @19 :Bool;  # One of the agent's gateways, which have one family and one budget.
  name @20 :Text;  # Of a conversation.

  folders @21 :List(Text);  # The host's, which its command can write and which are not yet swept.

  hosted @22 :Bool;  # Of a command that the daemon runs, or descended from one.
  phase @23 :T.SandboxPhase;  # Whose network rules it has.
  turnEnds @24 :Int64 $V.as("Instant");  # Zero unless it is a turn of its parent.

  holdsUntil @25 :Int64 $V.as("Instant");
  # Zero unless it is the agent's taint hold: a session with no token, which only keeps a lease.

  sandbox @26 :Text;  # The one in which the daemon runs its command. Empty for any other session.
}

struct Relaunch {
  # How to run an unattended command again.
  description @0 :Data $V.as("Digest");  # Kept beside the log, and opaque to the gate.
  always @1 :Bool;  # Otherwise only when the command itself was parked.
}

struct Budget {
  # In tokens: a quarter of a text's length, rounded up.
  external @0 :UInt64;
  total @1 :UInt64;
}

struct Consent {
  # The user's latest message, which may turn out to name a floor.
  sentence @0 :Data $V.as("Digest");
  until @1 :Int64 $V.as("Instant");
}

struct Lease {
  id @0 :Text $V.as("LeaseId");
  session @1 :Text $V.as("SessionId");
  taint @2 :T.Taint;
}

struct OpenQuestion {
  id @0 :Text $V.as("ApprovalId");
  question @1 :T.Question;
  approved @2 :Bool;
  claimant @3 :Text $V.as("AttemptId") $V.optional;  # The attempt whose spend is under way.
  origin @4 :Session $V.optional;
  # For a parked question: the session that asked, as it was then, or the command that it worked for
  # if that is to be run again.

  scope @5 :T.Scope;
}

struct Waiter {
  # An attempt that waits on a question.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  approval @2 :Text $V.as("ApprovalId");
  action @3 :T.Action;
  only @4 :Bool;  # It wants this approval or none.
  questionLimit @5 :UInt32;
}

struct Work {
  # An attempt that spent an approval and is not yet known to have finished.
  attempt @0 :Text $V.as("AttemptId");
  approval @1 :Text $V.as("ApprovalId");
  session @2 :Text $V.as("SessionId");

  # What the approval was for.
  digest @3 :Data $V.as("Digest");
  reasons @4 :List(T.Reason);
  tainted @5 :Bool;
}

struct Answer {
  # How a recent question about a tool call ended, for a harness that comes to wait on it late.
  # A ticket is one too: `granted` until it is used, and then `spent`.
  approval @0 :Text $V.as("ApprovalId");
  status @1 :T.ApprovalStatus;
  time @2 :Int64 $V.as("Instant");
  digest @3 :Data $V.as("Digest");  # Of the call.
}

enum Resumption {
  resume @0;
  # The rest are "not done".
  denied @1;
  expired @2;
  tooManyResumes @3;
}

struct Resume {
  # What became of a parked question. It stays until it is acknowledged, or for a day.
  approval @0 :Text $V.as("ApprovalId");
  outcome @1 :Resumption;
  question @2 :T.Question;
  origin @3 :Session;
  until @4 :Int64 $V.as("Instant");
}

struct Task {
  # One that has been resumed.
  id @0 :Text $V.as("TaskId");
  resumes @1 :UInt32;
  until @2 :Int64 $V.as("Instant");
}

enum Installation {
  none @0;  # It has no install steps, or is not active.
  due @1;
  running @2;
  done @3;
  failed @4;  # The next sync makes it due again.
}

struct Skill {
  folder @0 :Text;
  setup @1 :T.SkillSetup;
  approval @2 :Text $V.as("ApprovalId");  # Of its setup request, if it needed one.
  active @3 :Bool;  # Only then are its needs in force.
  missing @4 :List(Text) $V.as("SecretName");  # Its credentials that have yet to be set.
  installation @5 :Installation;
  detail @6 :Text;  # Why its install steps failed. Untrusted.
}

struct Pin {
  id @0 :Text;  # The server and the tool.
  definition @1 :Data $V.as("Digest");
}

struct Mark {
  # A file or folder that was written while tainted. It is private until a person clears it.
  path @0 :Text;
  since @1 :Int64 $V.as("Instant");
  session @2 :Text $V.as("SessionId");  # Empty when it was found under a stain.
}

struct Stain {
  # A folder that tainted commands could write, and that has not been swept for what they wrote.
  folder @0 :Text;
  since @1 :Int64 $V.as("Instant");
  commands @2 :UInt64;
}

struct Sandbox {
  # One in which the daemon has taken a command, and which has not closed.
  id @0 :Text;
  phase @1 :T.SandboxPhase;  # The latest that it has reached.
  session @2 :Text $V.as("SessionId") $V.optional;  # The one that it closes with.
}

struct State {
  policies @0 :List(RecordedPolicy) $V.keyedBy("digest");
  defaultPolicy @1 :Data $V.as("Digest") $V.optional;  # Null: the built-in policy.
  sessions @2 :List(Session) $V.keyedBy("id");
  leases @3 :List(Lease) $V.keyedBy("id");
  questions @4 :List(OpenQuestion) $V.keyedBy("id");
  waiters @5 :List(Waiter) $V.keyedBy("attempt");
  work @6 :List(Work) $V.keyedBy("attempt");
  grants @7 :List(T.Grant) $V.keyedBy("id");
  answers @8 :List(Answer) $V.keyedBy("approval");
  resumes @9 :List(Resume) $V.keyedBy("approval");
  tasks @10 :List(Task) $V.keyedBy("id");
  skills @11 :List(Skill) $V.keyedBy("folder");
  pins @12 :List(Pin) $V.keyedBy("id");
  lastShared @13 :Session $V.optional;  # The shared session that closed last, seen as it closed.
  marks @14 :List(Mark) $V.keyedBy("path");
  stains @15 :List(Stain) $V.keyedBy("folder");
  sandboxes @16 :List(Sandbox) $V.keyedBy("id");
}

# Inputs from capabilities and adapters.

struct RecordPolicy {
  # From a Person only. Sessions then name it by its digest.
  source @0 :T.PolicySource;
}

struct ApplyPolicy {
  # From a Person only. Makes a recorded policy the agent's default.
  digest @0 :Data $V.as("Digest");
}

struct OpenSession {
  id @0 :Text $V.as("SessionId");
  by @1 :T.Principal;
  policy @2 :Data $V.as("Digest") $V.optional;  # Only a person may choose one.
  questionLimit @3 :UInt32;  # The daemon's setting: how many questions the agent may have open.
  unattended @4 :Bool;  # Its questions park at once.

  parent @5 :Text $V.as("SessionId") $V.optional;
  # Makes it a delegate, or in a launch that session's sandbox. It has its parent's policy and task.

  resumes @6 :Text $V.as("ApprovalId") $V.optional;
  # Continues the task of an approved parked question as it was, and acknowledges it.

  sessionLimit @7 :UInt32;  # The daemon's setting: how many sessions the agent may have open.

  shared @8 :Bool;  # Unless it has a parent, it joins the agent's other shared sessions.
  name @9 :Text;  # Empty, or one that no open session of the same principal has.

  turn @10 :Int64 $V.as("Duration");
  # Makes it its parent's turn for this long, and closes the turn before it. Zero for a delegate.
}

struct BeginTask {
  # Ends the session's task, with its grants, and starts another.
  session @0 :Text $V.as("SessionId");
  task @1 :Text $V.as("TaskId");
}

struct Acknowledge {
  # The harness has heard what became of a parked question.
  approval @0 :Text $V.as("ApprovalId");
}

struct Receive {
  # Content is about to reach the model. Only a channel can vouch for any but external content.
  session @0 :Text $V.as("SessionId");
  by @1 :T.Principal;
  source @2 :Text;
  trust @3 :T.Trust;
  tokens @4 :UInt64;
  canary @5 :Data $V.as("Digest") $V.optional;  # Of the one that was minted for it.
  sentence @6 :Data $V.as("Digest") $V.optional;  # Of a user's message that is short enough.

  # If either counts, the reply is a scan.
  hits @7 :List(T.ScanHit);
  opinion @8 :Opinion $V.optional;
}

struct Listed {
  name @0 :Text;
  definition @1 :Data $V.as("Digest");
}

struct Define {
  # A server has listed its tools. Those that the agent has never seen are pinned.
  session @0 :Text $V.as("SessionId");
  server @1 :Text;
  tools @2 :List(Listed);
}

struct Opinion {
  # What the outside classifier made of a text, and what the daemon's settings make of that.
  injection @0 :Bool;
  permille @1 :UInt16;  # Its highest score for any part of the text.
  failure @2 :Text;  # Why some of the text was not classified. Empty when all was.
  whenInjection @3 :T.ScanResult;
  whenDown @4 :T.ScanResult;
}

struct Screen {
  # The scanners found something in the model's reply, or in tools' definitions. If it counts, the
  # reply is a scan.
  session @0 :Text $V.as("SessionId");
  hits @1 :List(T.ScanHit);
}

struct Leak {
  # A canary was found on its way out. Replies with the denial.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  place @2 :Text;  # Such as "the reply".
  canary @3 :Data $V.as("Digest");
}

struct Revoke {
  # From a Person only.
  grant @0 :Text $V.as("ApprovalId");
}

struct Launch {
  # Opens a session for one command, taints it, and judges the command. Replies with the verdict.
  exec @0 :Text $V.as("AttemptId");
  session @1 :OpenSession;
  command @2 :T.Command;
  timeout @3 :Int64 $V.as("Duration");
  relaunch @4 :Relaunch $V.optional;

  watched @5 :Bool;
  # The daemon watches the command's files. Where the policy's private paths are narrower than the
  # workspace, the command then starts clean.

  bare @6 :Bool;  # It has no workspace, and sees none of the user's files: a browser.

  sandbox @7 :Text;
  # For a command with a placement: a fresh id, the same for all the commands of one sandbox. They
  # go through the phases in order, and each phase's have ended before the next one's begin.
}

struct CloseSandbox {
  sandbox @0 :Text;
}

struct Renew {
  # The session's holder is still there. Sent each minute.
  session @0 :Text $V.as("SessionId");
}

struct CloseSession {
  session @0 :Text $V.as("SessionId");
}

struct Raise {
  session @0 :Text $V.as("SessionId");
  cause @1 :Text;
  untrusted @2 :Bool;  # Raises that leg instead of the private one.
}

struct HoldTaint {
  # Taints the agent's own traffic, its open sessions and those that it opens, for at least this
  # long. An agent has one hold, which this can lengthen and nothing shortens.
  session @0 :Text $V.as("SessionId");  # A fresh id, for when it has none.
  cause @1 :Text;
  duration @2 :Int64 $V.as("Duration");
}

enum Handover {
  taken @0;  # A person took the browser, or used its mouse or keyboard.
  login @1;  # A person is to log in, in a tab that the agent cannot see.
  handedBack @2;
  lapsed @3;  # It went back to the agent because the person had gone.
}

struct PassBrowser {
  # From the browser's guard. A person's input, or the agent's next action, waits for this record.
  session @0 :Text $V.as("SessionId");  # The browser's own.
  handover @1 :Handover;
}

struct Finding {
  # A canary in what an action would send. It has been cut out of the action itself.
  place @0 :Text;  # Such as "the URL".
  canary @1 :Data $V.as("Digest");
}

struct Judge {
  # Replies with a verdict. After `ask`, the final one is a notice under the attempt's id.
  # An empty session stands for the agent's own process: its default policy, and any of its taint.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  action @2 :T.Action;

  spend @3 :Text $V.as("ApprovalId") $V.optional;
  # If a person's answer is needed, it must be this one: no question is asked.
  #
  # A tool call waits only while an approval is being spent, which is `ask` with the reason
  # `approved`. Any other `ask` is the last word on that attempt, and names the question.

  finding @4 :Finding $V.optional;

  continues @5 :Text $V.as("AttemptId") $V.optional;
  # The same action is under way as that attempt, and is being judged again. If that one spent an
  # approval which still covers it, it goes on.

  questionLimit @6 :UInt32;  # As in OpenSession, for the agent's own process.

  ticketed @7 :Bool;
  # For a harness that gets an id for each tool call, and hands it in once before it acts. Without
  # `spend`, a call that is allowed at once leaves a ticket under the attempt's id. With it, the
  # call uses up that approval or that ticket, and a grant does not stand in for either.
}

struct Vet {
  # May an allowed attempt dial these addresses? Replies with those that it may, or a verdict.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  port @2 :UInt16;
  addresses @3 :List(Text);
  ownPorts @4 :List(UInt16);  # Where the daemon itself listens on loopback.
}

struct Finish {
  # What became of an allowed attempt.
  attempt @0 :Text $V.as("AttemptId");
  status @1 :UInt16;  # The origin's HTTP status, or zero.
  bytesSent @2 :UInt64;  # Of the body, or of the whole of an opaque connection.
  bytesReceived @3 :UInt64;
  duration @4 :Int64 $V.as("Duration");
  failure @5 :Text;  # Empty when the exchange completed.
}

struct Withdraw {
  approval @0 :Text $V.as("ApprovalId");
  session @1 :Text $V.as("SessionId");  # Only the session or the task that asked may withdraw.
}

struct SyncSkills {
  # From a Person only: all the skills that a workspace offers now. Any other that it had is
  # withdrawn, and so is one whose content has changed. A new one is put to a person, unless it needs
  # nothing and no review.
  id @0 :Text $V.as("AttemptId");
  workspace @1 :Text;
  skills @2 :List(T.SkillSetup);
  missing @3 :List(Text) $V.as("SecretName");  # Those of their credentials that are not set.
  questionLimit @4 :UInt32;
}

struct WithdrawSkill {
  # A launcher has found that the skill's files are no longer those that were approved.
  folder @0 :Text;
}

struct NoteInstall {
  # From the daemon. The steps start only once `running` is recorded, which it is once for each `due`.
  folder @0 :Text;
  approval @1 :Text $V.as("ApprovalId");
  installation @2 :Installation;
  detail @3 :Text;
}

struct ShareFolders {
  # The session's command can also write these.
  session @0 :Text $V.as("SessionId");
  folders @1 :List(Text);
}

struct MarkFiles {
  # The session wrote these while it was tainted.
  session @0 :Text $V.as("SessionId");
  paths @1 :List(Text);
  all @2 :Bool;  # Its command has ended, and wrote no others.
}

struct ResolveStain {
  # These are the files that have changed under the stain.
  stain @0 :Stain;
  paths @1 :List(Text);
}

struct ClearMarks {
  # From a Person only. Ends the marks and stains at the path and below it.
  path @0 :Text;
}

struct Restart {}  # The daemon restarted, so nothing is in flight any more.

struct Tick {}

# Inputs from other actors.

struct Answered {
  # An approval has left `pending` or `approved`.
  approval @0 :Text $V.as("ApprovalId");
  status @1 :T.ApprovalStatus;
  deadline @2 :Int64 $V.as("Instant");
  scope @3 :T.Scope;
}

struct Left {
  # A hold or an exec has ended.
  attempt @0 :Text $V.as("AttemptId");
}

struct Lapse {
  lease @0 :Text $V.as("LeaseId");
}

struct Retire {}  # The agent was removed.

struct Supplied {
  # From the registry: a secret that was missing has been set.
  secret @0 :Text $V.as("SecretName");
}

struct Reconsider {
  # From the gate itself: something that a waiting attempt depends on has changed.
  attempt @0 :Text $V.as("AttemptId");
}

struct Input {
  union {
    recordPolicy @0 :RecordPolicy;
    applyPolicy @1 :ApplyPolicy;
    openSession @2 :OpenSession;
    launch @3 :Launch;
    renew @4 :Renew;
    closeSession @5 :CloseSession;
    raise @6 :Raise;
    judge @7 :Judge;
    vet @8 :Vet;
    finish @9 :Finish;
    withdraw @10 :Withdraw;
    restart @11 :Restart;
    tick @12 :Tick;
    answered @13 :Answered;
    left @14 :Left;
    lapse @15 :Lapse;
    retire @16 :Retire;
    reconsider @17 :Reconsider;
    beginTask @18 :BeginTask;
    acknowledge @19 :Acknowledge;
    receive @20 :Receive;
    leak @21 :Leak;
    revoke @22 :Revoke;
    supplied @23 :Supplied;
    syncSkills @24 :SyncSkills;
    withdrawSkill @25 :WithdrawSkill;
    noteInstall @26 :NoteInstall;
    define @27 :Define;
    screen @28 :Screen;
    shareFolders @29 :ShareFolders;
    markFiles @30 :MarkFiles;
    resolveStain @31 :ResolveStain;
    clearMarks @32 :ClearMarks;
    holdTaint @33 :HoldTaint;
    passBrowser @34 :PassBrowser;
    closeSandbox @35 :CloseSandbox;
  }
}

struct PolicyRecorded {
  policy @0 :RecordedPolicy;
}

struct PolicyApplied {
  digest @0 :Data $V.as("Digest");
}

struct Retired {}

struct PolicyEvent {
  union {
    recorded @0 :PolicyRecorded;
    applied @1 :PolicyApplied;
    retired @2 :Retired;
  }
}

struct SessionOpened {
  session @0 :Session;
}

struct SessionRenewed {
  session @0 :Text $V.as("SessionId");
}

struct SessionClosed {
  session @0 :Text $V.as("SessionId");
}

struct TaskBegun {
  session @0 :Text $V.as("SessionId");
  task @1 :Text $V.as("TaskId");
}

struct SessionEvent {
  union {
    opened @0 :SessionOpened;
    renewed @1 :SessionRenewed;
    closed @2 :SessionClosed;
    taskBegun @3 :TaskBegun;
  }
}

struct TaintRaised {
  lease @0 :Lease;
}

struct TaintLapsed {
  lease @0 :Text $V.as("LeaseId");
}

struct UntrustedSeen {
  session @0 :Text $V.as("SessionId");
  untrusted @1 :T.Taint;
}

struct TaintHeld {
  # The agent's taint hold now lasts until then.
  session @0 :Text $V.as("SessionId");
  until @1 :Int64 $V.as("Instant");
}

struct TaintEvent {
  union {
    raised @0 :TaintRaised;
    lapsed @1 :TaintLapsed;
    untrusted @2 :UntrustedSeen;
    held @3 :TaintHeld;
  }
}

struct QuestionAsked {
  question @0 :T.Question;
  origin @1 :Session $V.optional;
}

struct QuestionApproved {
  approval @0 :Text $V.as("ApprovalId");
  deadline @1 :Int64 $V.as("Instant");
  scope @2 :T.Scope;
}

struct QuestionClaimed {
  approval @0 :Text $V.as("ApprovalId");
  attempt @1 :Text $V.as("AttemptId");
}

struct QuestionClosed {
  approval @0 :Text $V.as("ApprovalId");
  status @1 :T.ApprovalStatus;
}

struct WaiterJoined {
  waiter @0 :Waiter;
}

struct WaiterLeft {
  attempt @0 :Text $V.as("AttemptId");
}

struct QuestionEvent {
  union {
    asked @0 :QuestionAsked;
    approved @1 :QuestionApproved;
    claimed @2 :QuestionClaimed;
    closed @3 :QuestionClosed;
    joined @4 :WaiterJoined;
    left @5 :WaiterLeft;
  }
}

struct WorkBegun {
  work @0 :Work;
}

struct WorkDone {
  attempt @0 :Text $V.as("AttemptId");
}

struct WorkInterrupted {
  # It may have happened, in whole or in part. It is never repeated.
  attempt @0 :Text $V.as("AttemptId");
}

struct WorkEvent {
  union {
    begun @0 :WorkBegun;
    done @1 :WorkDone;
    interrupted @2 :WorkInterrupted;
  }
}

struct GrantGiven {
  grant @0 :T.Grant;
}

struct GrantUsed {
  grant @0 :Text $V.as("ApprovalId");
}

struct GrantRevoked {
  grant @0 :Text $V.as("ApprovalId");
}

struct GrantEnded {
  # With its time, its session or its task.
  grant @0 :Text $V.as("ApprovalId");
}

struct GrantEvent {
  union {
    given @0 :GrantGiven;
    used @1 :GrantUsed;
    revoked @2 :GrantRevoked;
    ended @3 :GrantEnded;
  }
}

struct ContentReceived {
  session @0 :Text $V.as("SessionId");
  budget @1 :Budget;  # With it counted.
}

struct UserSpoke {
  session @0 :Text $V.as("SessionId");
  consent @1 :Consent $V.optional;
}

struct ConsentUsed {
  session @0 :Text $V.as("SessionId");
}

struct CanaryLeaked {
  canary @0 :Data $V.as("Digest");
}

struct ContentScanned {
  # It was flagged or blocked.
  session @0 :Text $V.as("SessionId");
  scan @1 :T.Scan;
}

struct ContentEvent {
  union {
    received @0 :ContentReceived;
    userSpoke @1 :UserSpoke;
    consentUsed @2 :ConsentUsed;
    leaked @3 :CanaryLeaked;
    scanned @4 :ContentScanned;
  }
}

struct ResumeDue {
  resume @0 :Resume;
}

struct ResumeCleared {
  approval @0 :Text $V.as("ApprovalId");
}

struct TaskResumed {
  task @0 :Task;
}

struct TaskForgotten {
  task @0 :Text $V.as("TaskId");
}

struct ParkingEvent {
  union {
    due @0 :ResumeDue;
    cleared @1 :ResumeCleared;
    resumed @2 :TaskResumed;
    forgotten @3 :TaskForgotten;
  }
}

struct SecretUsed {
  secret @0 :Text $V.as("SecretName");
}

struct SkillOffered {
  skill @0 :Skill;
}

struct SkillActivated {
  folder @0 :Text;
}

struct SkillWithdrawn {
  folder @0 :Text;
  cause @1 :Text;
}

struct SkillSupplied {
  folder @0 :Text;
  secret @1 :Text $V.as("SecretName");
}

struct InstallNoted {
  folder @0 :Text;
  installation @1 :Installation;
  detail @2 :Text;
}

struct SkillEvent {
  union {
    offered @0 :SkillOffered;
    activated @1 :SkillActivated;
    withdrawn @2 :SkillWithdrawn;
    supplied @3 :SkillSupplied;
    installNoted @4 :InstallNoted;
  }
}

struct ToolPinned {
  server @0 :Text;
  tool @1 :Text;
  definition @2 :Data $V.as("Digest");
}

struct FoldersShared {
  session @0 :Text $V.as("SessionId");
  folders @1 :List(Text);  # All that it has now.
}

struct FilesMarked {
  session @0 :Text $V.as("SessionId");
  paths @1 :List(Text);
}

struct StainResolved {
  folder @0 :Text;
}

struct MarksCleared {
  path @0 :Text;
}

struct FileEvent {
  union {
    shared @0 :FoldersShared;
    marked @1 :FilesMarked;
    resolved @2 :StainResolved;
    cleared @3 :MarksCleared;
  }
}

struct TicketGiven {
  ticket @0 :Text $V.as("ApprovalId");
  digest @1 :Data $V.as("Digest");
}

struct TicketUsed {
  # A ticket, or a question that a grant settled.
  ticket @0 :Text $V.as("ApprovalId");
}

struct TicketEvent {
  union {
    given @0 :TicketGiven;
    used @1 :TicketUsed;
  }
}

struct PhaseEntered {
  sandbox @0 :Sandbox;
}

struct SandboxClosed {
  sandbox @0 :Text;
}

struct SandboxEvent {
  union {
    entered @0 :PhaseEntered;
    closed @1 :SandboxClosed;
  }
}

struct BrowserPassed {
  # It changes no state here: a browser's guard ends with the daemon, and whose turn it is with it.
  session @0 :Text $V.as("SessionId");
  handover @1 :Handover;
}

struct Event {
  union {
    policy @0 :PolicyEvent;
    session @1 :SessionEvent;
    taint @2 :TaintEvent;
    question @3 :QuestionEvent;
    work @4 :WorkEvent;
    grant @5 :GrantEvent;
    content @6 :ContentEvent;
    parking @7 :ParkingEvent;
    secretUsed @8 :SecretUsed;
    skill @9 :SkillEvent;
    toolPinned @10 :ToolPinned;
    file @11 :FileEvent;
    ticket @12 :TicketEvent;
    sandbox @13 :SandboxEvent;
    browserPassed @14 :BrowserPassed;
  }
}
