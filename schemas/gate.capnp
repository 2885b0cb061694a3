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
}

struct Waiter {
  # An attempt that waits on a question.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  approval @2 :Text $V.as("ApprovalId");
  action @3 :T.Action;
}

struct Work {
  # An attempt that spent an approval and is not yet known to have finished.
  attempt @0 :Text $V.as("AttemptId");
  approval @1 :Text $V.as("ApprovalId");
  session @2 :Text $V.as("SessionId");
}

struct State {
  policies @0 :List(RecordedPolicy) $V.keyedBy("digest");
  defaultPolicy @1 :Data $V.as("Digest") $V.optional;  # Null: the built-in policy.
  sessions @2 :List(Session) $V.keyedBy("id");
  leases @3 :List(Lease) $V.keyedBy("id");
  questions @4 :List(OpenQuestion) $V.keyedBy("id");
  waiters @5 :List(Waiter) $V.keyedBy("attempt");
  work @6 :List(Work) $V.keyedBy("attempt");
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
}

struct Launch {
  # Opens a session for one command, taints it, and judges the command. Replies with the verdict.
  exec @0 :Text $V.as("AttemptId");
  session @1 :OpenSession;
  command @2 :T.Command;
  timeout @3 :Int64 $V.as("Duration");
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
}

struct Judge {
  # Replies with a verdict. After `ask`, the final one is a notice under the attempt's id.
  # An empty session stands for the agent's own process: its default policy, and any of its taint.
  attempt @0 :Text $V.as("AttemptId");
  session @1 :Text $V.as("SessionId");
  action @2 :T.Action;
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
}

struct Restart {}  # The daemon restarted, so nothing is in flight any more.

struct Tick {}

# Inputs from other actors.

struct Answered {
  # An approval has left `pending` or `approved`.
  approval @0 :Text $V.as("ApprovalId");
  status @1 :T.ApprovalStatus;
  deadline @2 :Int64 $V.as("Instant");
}

struct Left {
  # A hold or an exec has ended.
  attempt @0 :Text $V.as("AttemptId");
}

struct Lapse {
  lease @0 :Text $V.as("LeaseId");
}

struct Retire {}  # The agent was removed.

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

struct SessionEvent {
  union {
    opened @0 :SessionOpened;
    renewed @1 :SessionRenewed;
    closed @2 :SessionClosed;
  }
}

struct TaintRaised {
  lease @0 :Lease;
}

struct TaintLapsed {
  lease @0 :Text $V.as("LeaseId");
}

struct TaintEvent {
  union {
    raised @0 :TaintRaised;
    lapsed @1 :TaintLapsed;
  }
}

struct QuestionAsked {
  question @0 :T.Question;
}

struct QuestionApproved {
  approval @0 :Text $V.as("ApprovalId");
  deadline @1 :Int64 $V.as("Instant");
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

struct Event {
  union {
    policy @0 :PolicyEvent;
    session @1 :SessionEvent;
    taint @2 :TaintEvent;
    question @3 :QuestionEvent;
    work @4 :WorkEvent;
  }
}
