@0xf6f7f4e18d23fee8;
# A snapshot: all that the records up to one point amount to. It is derived from them, and signed,
# so that a restart can begin there. One that a full-state record binds is a full state: it is no
# longer derived, and stands for the records that were archived.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using Approval = import "approval.capnp";
using Exec = import "exec.capnp";
using Gate = import "gate.capnp";
using Hold = import "hold.capnp";
using Lease = import "lease.capnp";
using Log = import "log.capnp";
using Registry = import "registry.capnp";
$Cxx.namespace("tipstaff::wire::snapshot");

struct State {
  union {
    registry @0 :Registry.State;
    gate @1 :Gate.State;
    approval @2 :Approval.State;
    lease @3 :Lease.State;
    hold @4 :Hold.State;
    exec @5 :Exec.State;
  }
}

struct Actor {
  stream @0 :Log.Stream;
  state @1 :State;
}

struct Undelivered {
  cause @0 :Log.Cause;
  message @1 :Log.Message;
}

struct Tree {
  # The right edge of the Merkle tree, from which it can be continued.

  peaks @0 :List(Data) $V.as("Digest");
  plainSum @1 :UInt64;
  weightedSum @2 :UInt64;
}

struct Snapshot {
  seq @0 :UInt64;  # The last record that it covers.
  time @1 :Int64 $V.as("Instant");
  rules @2 :UInt32;  # A derived one that was made under other rules is passed over, and made again.
  tree @3 :Tree;
  actors @4 :List(Actor);
  undelivered @5 :List(Undelivered);
}

struct Voucher {
  # A full-state record, and the proof that it is a leaf of the tree in the bundle's checkpoint.

  record @0 :Data;  # Its stored bytes.
  proof @1 :List(Data) $V.as("Digest");  # An RFC 9162 inclusion proof.
}

struct Bundle {
  # The head of a bundle in the archive. docs/log-format.md says what follows it.

  key @0 :Text;
  checkpoint @1 :Text;
  opening @2 :Voucher $V.optional;  # Null for the bundle that starts at record 1.
  closing @3 :Voucher;  # Its cut is the bundle's range.
  proof @4 :List(Data) $V.as("Digest");  # From the tree after the last record to the checkpoint's.
}
