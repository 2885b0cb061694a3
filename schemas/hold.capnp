@0xefa4e33ea4bb399d;
# An egress hold: one request that the proxy keeps back while a person is asked. It ends with one
# notice, under its attempt id, that carries the final verdict.
#
#   held -> released, refused, timed out, abandoned

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::hold");

struct State {
  verdict @0 :T.Verdict $V.optional;  # The one that asked. Null unless held.
}

struct Open {
  # From the gate. The hold times out at the verdict's deadline.
  verdict @0 :T.Verdict;
}

struct Settle {
  # From the gate: a final verdict.
  verdict @0 :T.Verdict;
}

struct Abandon {}  # The client has gone, or the daemon that held it has.

struct Tick {}

struct Input {
  union {
    open @0 :Open;
    settle @1 :Settle;
    abandon @2 :Abandon;
    tick @3 :Tick;
  }
}

struct Held {
  verdict @0 :T.Verdict;
}

struct Released {}

struct Refused {}

struct TimedOut {}

struct Abandoned {}

struct Event {
  union {
    held @0 :Held;
    released @1 :Released;
    refused @2 :Refused;
    timedOut @3 :TimedOut;
    abandoned @4 :Abandoned;
  }
}
