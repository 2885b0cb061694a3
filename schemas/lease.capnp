@0xaec4b9d87e2b8205;
# A taint lease: keeps an agent tainted while the holder renews it, and for a while after.
#
#   held -> cooling -> lapsed;  a renewal returns it to held

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
$Cxx.namespace("tipstaff::wire::lease");

enum Phase {
  none @0;
  held @1;
  cooling @2;
}

struct State {
  phase @0 :Phase;
  until @1 :Int64 $V.as("Instant");  # When the phase ends.
}

struct Open {}

struct Renew {}

struct Release {}  # The holder is done, so cooling starts now.

struct Tick {}

struct Input {
  # All but `tick` come from the gate.
  union {
    open @0 :Open;
    renew @1 :Renew;
    release @2 :Release;
    tick @3 :Tick;
  }
}

struct Held {
  until @0 :Int64 $V.as("Instant");
}

struct Cooling {
  until @0 :Int64 $V.as("Instant");
}

struct Lapsed {}

struct Event {
  union {
    held @0 :Held;
    cooling @1 :Cooling;
    lapsed @2 :Lapsed;
  }
}
