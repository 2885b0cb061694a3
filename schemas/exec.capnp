@0xc089daa6f4ac6f52;
# A sandbox exec: one command. A notice under its attempt id carries the final verdict when it is
# admitted or refused, and another the exit.
#
#   requested -> (waiting) -> provisioning -> running -> cleaning
#             -> exited, killed, refused, interrupted

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::exec");

enum Phase {
  none @0;
  waiting @1;
  provisioning @2;
  running @3;
  cleaning @4;
}

struct State {
  phase @0 :Phase;
  session @1 :Text $V.as("SessionId");
  command @2 :T.Command;
  timeout @3 :Int64 $V.as("Duration");  # Zero for none.
  deadline @4 :Int64 $V.as("Instant");  # Zero until it runs, and without a timeout.
  detachedUntil @5 :Int64 $V.as("Instant");  # Zero while a launcher is attached.
  exit @6 :T.Exit;  # Known while cleaning.
}

struct Open {
  # From the gate, after the session's taint is in force.
  session @0 :Text $V.as("SessionId");
  command @1 :T.Command;
  timeout @2 :Int64 $V.as("Duration");
  verdict @3 :T.Verdict;
}

struct Settle {
  # From the gate: the final verdict for a waiting exec.
  verdict @0 :T.Verdict;
}

struct Start {}  # The sandbox is ready. The command starts only after the reply.

struct End {
  exit @0 :T.Exit;
}

struct Clean {}  # Nothing of the sandbox is left.

struct Detach {}  # The launcher's connection was lost, or the daemon restarted.

struct Attach {}

struct Tick {}

struct Input {
  union {
    open @0 :Open;
    settle @1 :Settle;
    start @2 :Start;
    end @3 :End;
    clean @4 :Clean;
    detach @5 :Detach;
    attach @6 :Attach;
    tick @7 :Tick;
  }
}

struct Requested {
  # It waits until it is admitted.
  session @0 :Text $V.as("SessionId");
  command @1 :T.Command;
  timeout @2 :Int64 $V.as("Duration");
}

struct Admitted {}

struct Started {
  deadline @0 :Int64 $V.as("Instant");
}

struct Ended {
  exit @0 :T.Exit;
}

struct Detached {
  until @0 :Int64 $V.as("Instant");
}

struct Attached {}

struct Finished {
  exit @0 :T.Exit;
}

struct Event {
  union {
    requested @0 :Requested;
    admitted @1 :Admitted;
    started @2 :Started;
    ended @3 :Ended;
    detached @4 :Detached;
    attached @5 :Attached;
    finished @6 :Finished;
  }
}
