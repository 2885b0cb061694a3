@0xb973c16d2698972e;
# The daemon's API. It is served on a Unix socket and on loopback TCP, and the bootstrap capability
# of a connection is a `Door`.
#
# What holds for every method:
#
# - Identity comes from the capability. No parameter says who is calling.
# - A call that did nothing sets `refusal`, and its other results are then empty. A denied action is
#   not a refusal but a verdict. An exception means a fault or a lost connection.
# - A result is sent only once all that it shows is in the log. If the connection is lost first, the
#   call may have taken effect; each method says whether it can be repeated.
# - The token behind a capability is checked at each call, so revoking it disarms every capability
#   that came from it.
# - A capability ends with its connection. A token outlives restarts, and only its hash is stored.
#
# Methods, fields and union members are only ever added.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
using Log = import "log.capnp";
$Cxx.namespace("tipstaff::wire::api");

interface Door {
  login @0 (token :Text) -> (
    refusal :T.Refusal,
    identity :Identity,
    person :Person,
    auditor :Auditor,
    agent :Agent,
    session :Session,
    exec :Exec
  );
  # Sets the one capability that `identity.role` names. An exec's token also re-attaches the caller
  # to that exec. A connection that has not logged in within 30 seconds is closed.
}

enum Role {
  agent @0;
  session @1;
  exec @2;
  auditor @3;
  person @4;
}

struct Identity {
  role @0 :Role;
  agent @1 :Text $V.as("AgentName");  # Empty for a person and for an auditor.
}

# What an agent holds. Nothing here approves, loosens a policy, clears taint or shows another
# agent's data.

interface Agent {
  openSession @0 () -> (refusal :T.Refusal, session :Session, opened :OpenedSession);
  # A session under the agent's default policy. It starts tainted if the agent is. Each call opens
  # another.

  launch @1 (launch :Launch) -> (refusal :T.Refusal, exec :Exec, launched :Launched);
  # As `Person.launch`, for this agent and under its default policy.
}

struct OpenedSession {
  id @0 :Text $V.as("SessionId");
  token @1 :Text;  # Gives this one session again, until it closes.
}

interface Session {
  # One conversation or task. The daemon renews it, and its taint lease, while anybody holds it.

  describe @0 () -> (refusal :T.Refusal, state :SessionState);

  raiseTaint @1 (cause :Text) -> (refusal :T.Refusal);
  # Call it, and wait for it, before handing private data to the model. `cause` completes "the
  # session ...", as in "read the user's mail". It can be repeated and cannot be undone.

  close @2 () -> (refusal :T.Refusal);
  # Ends the session and revokes its token.
}

struct SessionState {
  id @0 :Text $V.as("SessionId");
  agent @1 :Text $V.as("AgentName");
  opened @2 :Int64 $V.as("Instant");
  taint @3 :T.Taint $V.optional;
}

# What a launcher holds.

struct Launch {
  command @0 :T.Command;
  timeout @1 :Int64 $V.as("Duration");  # Zero for none.
}

struct Variable {
  name @0 :Text;
  value @1 :Text;
}

struct Launched {
  # Unless the verdict allows or asks, only `agent`, `exec` and `verdict` are set.

  agent @0 :Text $V.as("AgentName");
  exec @1 :Text $V.as("AttemptId");
  verdict @2 :T.Verdict;  # After `ask`, the final one comes from `Exec.hear`.
  session @3 :Text $V.as("SessionId");
  token @4 :Text;  # For re-attaching. It must stay outside the sandbox.
  policy @5 :T.PolicySource;  # The one in force.

  protectedPaths @6 :List(Text);
  # Every file that has served as this agent's policy or CA. They are read-only in the sandbox.

  authority @7 :Text;  # PEM. What a client must trust for its TLS to be inspected.
  environment @8 :List(Variable);  # To be set in the sandbox.
}

interface Exec {
  # One sandboxed command, with the session that was opened for it. The launcher calls `serve`,
  # `start`, `end` and `clean`, in that order.
  #
  # Dropping it before `clean`, or a restart of the daemon, detaches the exec: the command has no
  # network until its launcher logs in with the exec's token and calls `serve` again. If nobody
  # does, the exec ends as interrupted.

  serve @0 (listeners :List(Listener)) -> (refusal :T.Refusal);
  # Serves the sandbox's listening sockets as this session, while the capability is held. At most
  # 200 in a call; further calls add to them. Only on the Unix socket.

  start @1 () -> (refusal :T.Refusal);
  # The command may start only after this has succeeded.

  end @2 (exit :T.Exit) -> (refusal :T.Refusal);
  # The command has ended, or could not be started.

  clean @3 () -> (refusal :T.Refusal);
  # Nothing of the sandbox is left. It closes the session and revokes the exec's token.

  hear @4 () -> (refusal :T.Refusal, news :List(News));
  # Waits until there is news. One call at a time. News is kept between calls, up to a bound, but
  # not across connections: the log has all of it.
}

interface Listener {
  # It has no methods, and carries a socket as its attached file descriptor.
}

struct Decision {
  # A question, a denial, or the final verdict after a question. What a rule allows is not news.

  action @0 :T.Action;
  verdict @1 :T.Verdict;
}

struct News {
  union {
    decision @0 :Decision;  # Its attempt is the exec's id when it is about the command itself.
    exit @1 :T.Exit;  # The daemon holds the exec to be over, so the command must not run on.
  }
}

# What a person holds.

interface Person {
  auditor @0 () -> (refusal :T.Refusal, auditor :Auditor);

  launch @1 (agent :Text, policy :T.PolicySource, launch :Launch)
      -> (refusal :T.Refusal, exec :Exec, launched :Launched);
  # Creates the agent if it is new, opens a session, taints it as its policy says, and judges the
  # command. `policy` binds that session alone; null means the agent's default. Each call is another
  # exec.

  approvals @2 (after :Text) -> (refusal :T.Refusal, pending :List(Pending));
  # A page of the unanswered questions, in the order of their ids. Pass the last id to get the next
  # page, until one is empty.

  inspect @3 (approval :Text) -> (refusal :T.Refusal, detail :Detail);
  # Here and below, `approval` is an id, or four or more characters that begin only one.

  decide @4 (approval :Text, answer :Answer) -> (refusal :T.Refusal, decided :Pending);
  # A denial is final. An approval can be taken back, by a denial, until it is spent.

  applyPolicy @5 (agent :Text, policy :T.PolicySource) -> (refusal :T.Refusal);
  # Sets the agent's default, and creates the agent if it is new. It can be repeated.

  stop @6 () -> (refusal :T.Refusal);
  # The daemon syncs its log and exits, and may close the connection before it has replied.
}

struct Pending {
  agent @0 :Text $V.as("AgentName");
  question @1 :T.Question;
  summary @2 :Text;  # One line, safe to print.
  why @3 :Text;  # Safe to print.
}

struct Detail {
  pending @0 :Pending;
  content @1 :Data $V.optional;  # The held body. Untrusted. Null if there is none, or it is erased.
}

struct Answer {
  approve @0 :Bool;
}

interface Auditor {
  status @0 () -> (refusal :T.Refusal, status :Status);
  # Answers even while the store is failing.

  read @1 (from :UInt64, wait :Bool) -> (refusal :T.Refusal, records :List(Log.Record));
  # Some records in order, starting with seq `from`. At the end of the log there are none, unless
  # `wait` is set: then the call returns when there is one.
}

struct Status {
  pid @0 :UInt32;
  version @1 :Text;
  started @2 :Int64 $V.as("Instant");
  apiPort @3 :UInt16;
  records @4 :UInt64;
  outage @5 :Text $V.optional;  # Why everything is being refused. The counts below are then zero.
  agents @6 :UInt32;
  sessions @7 :UInt32;
  execs @8 :UInt32;
  questions @9 :UInt32;  # Unanswered.
  proxyPort @10 :UInt16;  # The gate for agents' own processes, on 127.0.0.1.
}
