@0x8488bca93fe9068a;
# The log. A record is one step of one state machine: the input, and everything that came of it.
# Records are never rewritten, so fields and union members are only ever added.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
using Approval = import "approval.capnp";
using Exec = import "exec.capnp";
using Gate = import "gate.capnp";
using Hold = import "hold.capnp";
using Lease = import "lease.capnp";
using Registry = import "registry.capnp";
$Cxx.namespace("tipstaff::wire");

const formatVersion :UInt32 = 1;
# Of the store as a whole. A daemon refuses a store with a higher one.

enum Machine {
  registry @0;
  gate @1;
  approval @2;
  lease @3;
  hold @4;
  exec @5;
}

struct Stream {
  # One actor. A stream that has finished is the same as one that never began.

  machine @0 :Machine;
  agent @1 :Text $V.as("AgentName");  # Empty for the registry.
  id @2 :Text;  # Empty for the registry and for a gate.
}

struct Input {
  union {
    registry @0 :Registry.Input;
    gate @1 :Gate.Input;
    approval @2 :Approval.Input;
    lease @3 :Lease.Input;
    hold @4 :Hold.Input;
    exec @5 :Exec.Input;
  }
}

struct Event {
  union {
    registry @0 :Registry.Event;
    gate @1 :Gate.Event;
    approval @2 :Approval.Event;
    lease @3 :Lease.Event;
    hold @4 :Hold.Event;
    exec @5 :Exec.Event;
  }
}

struct Message {
  # To another actor, for which it is an input like any other.

  to @0 :Stream;
  input @1 :Input;
}

struct Cause {
  # The message that an input came from.

  seq @0 :UInt64;
  slot @1 :UInt32;  # Its place among that record's messages.
}

struct Done {}

struct Vetted {
  addresses @0 :List(Text);
}

struct Reply {
  union {
    done @0 :Done;
    refusal @1 :T.Refusal;
    verdict @2 :T.Verdict;
    vetted @3 :Vetted;
    exit @4 :T.Exit;
    scan @5 :T.Scan;
  }
}

struct Notice {
  # For whoever watches the subject. Like a reply, it is released only once its record is in the
  # log, and is not repeated after a restart.

  subject @0 :Text;
  # An attempt: its final verdict, or its exit.
  # An approval, as "approval/AGENT/ID": `done`, whenever its status changes.
  # A session, or "gate/AGENT" for the agent's own traffic: `done` when its taint or policy has
  # changed, so that what is under way must be judged again; a refusal when it has closed.

  content @1 :Reply;
}

struct Transition {
  # The whole result of a step. Verification derives it again and compares.

  events @0 :List(Event);
  messages @1 :List(Message);
  notices @2 :List(Notice);
  reply @3 :Reply;
}

struct Record {
  seq @0 :UInt64;  # From 1, without gaps.
  time @1 :Int64 $V.as("Instant");  # Never before that of the record before.
  rules @2 :UInt32;  # The version of the kernel's rules that made it.
  stream @3 :Stream;
  cause @4 :Cause $V.optional;  # Null for an input from outside, or from a timer.
  input @5 :Input;
  result @6 :Transition;
}
