@0xc23e2d529c5e2a8b;
# An approval: one question, answered by a person and spent at most once.
#
#   pending -> approved -> spent;  or denied, expired, withdrawn

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::approval");

struct State {
  question @0 :T.Question $V.optional;  # Null before it opens and after it ends.
  approved @1 :Bool;
}

struct Open {
  # From the gate.
  question @0 :T.Question;
}

struct Decide {
  # From a Person capability only.
  approve @0 :Bool;
  by @1 :Text;  # Where the person answered.
  scope @2 :T.Scope;
}

struct Spend {
  # From the gate, for an attempt that it has just judged, or with no attempt to make a grant.
  attempt @0 :Text $V.as("AttemptId");
  digest @1 :Data $V.as("Digest");
}

struct Withdraw {}  # From the gate.

struct Tick {}

struct Input {
  union {
    open @0 :Open;
    decide @1 :Decide;
    spend @2 :Spend;
    withdraw @3 :Withdraw;
    tick @4 :Tick;
  }
}

struct Opened {
  question @0 :T.Question;
}

struct Approved {
  by @0 :Text;
  deadline @1 :Int64 $V.as("Instant");  # For spending it.
  scope @2 :T.Scope;
}

struct Spent {
  attempt @0 :Text $V.as("AttemptId");
}

struct Denied {
  by @0 :Text;
}

struct Expired {}

struct Withdrawn {}

struct Event {
  union {
    opened @0 :Opened;
    approved @1 :Approved;
    spent @2 :Spent;
    denied @3 :Denied;
    expired @4 :Expired;
    withdrawn @5 :Withdrawn;
  }
}
