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
using Browser = import "browser.capnp";
using F = import "files.capnp";
using Gate = import "gate.capnp";
using Log = import "log.capnp";
using S = import "sandbox.capnp";
using Plugin = import "plugin.capnp";
$Cxx.namespace("tipstaff::wire::api");

interface Door {
  login @0 (token :Text) -> (
    refusal :T.Refusal,
    identity :Identity,
    person :Person,
    auditor :Auditor,
    agent :Agent,
    session :Session,
    exec :Exec,
    channel :Channel
  );
  # Sets the one capability that `identity.role` names. An exec's token also re-attaches the caller
  # to that exec, and a taint token is refused. A connection that has not logged in within 30 seconds
  # is closed.
  #
  # Inside a sandbox there is a door at 127.0.0.1:3129. It takes the empty token and no other, and
  # gives that sandbox's own session. A plugin's worker gets none.

  unlock @1 (passphrase :Text) -> (refusal :T.Refusal, person :Person);
  # How a person logs in while a passphrase is set. After five wrong ones, each further try is
  # refused as `overLimit` until a pause has passed.
}

enum Role {
  agent @0;
  session @1;
  exec @2;
  auditor @3;
  person @4;
  channel @5;
  taint @6;  # Only for `issueToken` and `revokeToken`. It works at the HTTP listener's /taint.
}

struct Identity {
  role @0 :Role;
  agent @1 :Text $V.as("AgentName");  # Empty for a person and for an auditor.
}

# What an agent holds. Nothing here approves, loosens a policy, clears taint or shows another
# agent's data.

interface Agent {
  openSession @0 (opening :Opening)
      -> (refusal :T.Refusal, session :Session, opened :OpenedSession);
  # A session under the agent's default policy. It starts tainted if the agent is. Each call opens
  # another.

  launch @1 (launch :Launch) -> (refusal :T.Refusal, exec :Exec, launched :Launched);
  # As `Person.launch`, for this agent and under its default policy. The command is judged as a
  # call of the tool "exec".

  resumes @2 (heartbeat :Int64) -> (refusal :T.Refusal, resumes :List(Resume));
  # What has become of this agent's parked questions: the oldest, up to a bound. Each is given again
  # at every call, across restarts, until it is acknowledged or at least a day has passed. Left out
  # are those of a session that a person opened, and those for which the daemon runs a command again.
  # While there is none the call waits for `heartbeat` milliseconds, a minute at most.

  acknowledge @3 (approval :Text) -> (refusal :T.Refusal);
  # It can be repeated. Opening a session with `resumes` acknowledges too, and only once.

  placeholders @4 () -> (refusal :T.Refusal, placeholders :List(Variable));
  # For each secret that its default policy gives. They work in the agent's own traffic through the
  # gate, and tell nothing of the values.

  conversation @5 (name :Text) -> (refusal :T.Refusal, session :Session);
  # The open session that this agent gave the name, or else a new one. It is for callers that live
  # for one call, as hooks do. It can be repeated.
}

struct Opening {
  unattended @0 :Bool;  # Nobody is watching, so its questions park at once.

  resumes @1 :Text $V.as("ApprovalId") $V.optional;
  # Continues the task of this approved parked question, with its taint and budget. Of several
  # tries one succeeds, so a task resumes once however many harnesses hear of it.
}

struct OpenedSession {
  id @0 :Text $V.as("SessionId");
  token @1 :Text;  # Gives this one session again, until it closes.
}

struct Resume {
  approval @0 :Text $V.as("ApprovalId");
  outcome @1 :Gate.Resumption;
  question @2 :T.Question;
  arguments @3 :Text $V.optional;  # Of a tool call that is to be resumed, unless they are erased.
  explanation @4 :Text;  # For the user. It begins "not done" unless the outcome is `resume`.
}

interface Session {
  # One conversation. The daemon renews it, and its taint lease, while anybody holds it.

  describe @0 () -> (refusal :T.Refusal, state :SessionState);

  raiseTaint @1 (cause :Text) -> (refusal :T.Refusal);
  # Call it, and wait for it, before handing private data to the model. `cause` completes "the
  # session ...", as in "read the user's mail". It can be repeated and cannot be undone.

  close @2 () -> (refusal :T.Refusal);
  # Ends the session, with its delegates, its turn and its sandboxes, and revokes its token.

  ask @3 (call :Call) -> (refusal :T.Refusal, ruling :Ruling);
  # Comes before each tool call. Run the tool only on `allow`. On `ask`, `wait` for the verdict's
  # approval and then `spend` it. Asking again joins the question that is open for this exact call,
  # spends it if it is approved, and opens a new one if it was denied.

  check @4 (approval :Text) -> (refusal :T.Refusal, progress :Progress);
  # An approval is its agent's, so any of that agent's sessions can check it. One that ended long
  # ago is unknown.

  wait @5 (approval :Text, heartbeat :Int64) -> (refusal :T.Refusal, progress :Progress);
  # As `check`, but returns `pending` only after `heartbeat` milliseconds, so that the caller can
  # show that it is alive and call again. Zero means 15 seconds, and a minute is the most.

  spend @6 (approval :Text, call :Call) -> (refusal :T.Refusal, ruling :Ruling);
  # Judges the call again, and never asks. Where it needs an answer, that must be this approval, for
  # this exact call, or a grant. A grant that covers the call is used first, and leaves the approval
  # unspent. Otherwise one of all its spends is allowed. If the reply is lost, so is the approval.

  finish @7 (attempt :Text, failure :Text) -> (refusal :T.Refusal);
  # A call that spent an approval has ended. One that is never finished is recorded as interrupted.
  # `failure` is empty for success. It can be repeated, and for any other call it does nothing.

  withdraw @8 (approval :Text) -> (refusal :T.Refusal);
  # Takes back a question of this session or its task.

  report @9 (source :Text, text :Text) -> (refusal :T.Refusal, content :Content);
  # Comes before the model reads anything from outside. It is counted against the taint budget and
  # raises the untrusted leg, each time, even when a scan blocks it. Give the model `content.text`.

  screen @10 (reply :Text) -> (refusal :T.Refusal, screened :Screened);
  # Comes before the model's reply is shown or sent. A leak is recorded, and so is a scan that flags
  # or blocks.

  delegate @11 () -> (refusal :T.Refusal, session :Session, opened :OpenedSession);
  # A child with this session's taint and budget, within the policy's depth and number. Dropping its
  # last capability closes it and frees its slot.

  launch @12 (launch :Launch) -> (refusal :T.Refusal, exec :Exec, launched :Launched);
  # As `Agent.launch`, with this session's policy, task and taint. Not from inside a sandbox.

  beginTask @13 () -> (refusal :T.Refusal, task :Text);
  # Ends the present task, and with it the grants that were given for it. A command that may be
  # run again is one task, and cannot.

  skills @14 () -> (refusal :T.Refusal, skills :List(SkillState));
  # Its agent's. A harness loads only those that are active, and connects only to their servers.

  define @15 (server :Text, definitions :List(Text)) -> (refusal :T.Refusal, standIns :List(Text));
  # Comes before the model sees a server's tools, each of which is an MCP tool object in JSON. Those
  # that the agent has never seen are pinned, and what the model would read is scanned for
  # injections. For each there is a stand-in, to show the model in its place: the pinned definition
  # if it has changed, with a notice in front if the scan flags it, and just a name and the notice if
  # the scan blocks it. It is empty for a tool that is as pinned and passes. It can be repeated.

  plugins @16 () -> (refusal :T.Refusal, toolbox :Plugin.Toolbox);

  openSandbox @17 (options :S.SandboxOptions) -> (refusal :T.Refusal, sandbox :S.Sandbox);
  # A place where the daemon runs commands for this session, and which closes with it.

  permit @18 (call :Call, approval :Text) -> (refusal :T.Refusal, ruling :Ruling, permit :S.Permit);
  # As `ask`, or as `spend` when `approval` is set, for a call whose result belongs in the log.

  beginTurn @19 (lifetime :Int64) -> (refusal :T.Refusal, session :Session, opened :OpenedSession);
  # A child that stands in for this session. It closes when the next turn begins, or after
  # `lifetime` milliseconds, a day at most, and so do its token, delegates and sandboxes. What it
  # reads counts for this session. A turn has no turns.

  browser @20 () -> (refusal :T.Refusal, browser :Browser.Browser);
  # Its agent's guarded browser. Each action is refused while none runs.

  files @21 (mount :Text) -> (refusal :T.Refusal, files :F.Files);
  # The file tools in one of the policy's mounts. The empty name is the workspace: that of the
  # command which a person started, or else the mount "workspace".
}

struct SessionState {
  id @0 :Text $V.as("SessionId");
  agent @1 :Text $V.as("AgentName");
  opened @2 :Int64 $V.as("Instant");
  taint @3 :T.Taint $V.optional;
  untrusted @4 :T.Taint $V.optional;
  budget @5 :Gate.Budget;
  task @6 :Text $V.as("TaskId");
  unattended @7 :Bool;
  parent @8 :Text $V.as("SessionId") $V.optional;
  depth @9 :UInt32;
  command @10 :T.Command $V.optional;  # For a sandbox's session.
  policy @11 :Text;  # The path that it was read from. Empty for the built-in one.
  turnEnds @12 :Int64 $V.as("Instant");  # Zero unless it is a turn.
}

struct Call {
  tool @0 :Text;
  arguments @1 :Text;  # JSON. Empty means {}.
  traits @2 :T.Traits;
  note @3 :Text;  # Why, for the person, who sees it marked as the agent's words.

  server @4 :Text;  # As given to `define`. Empty for a tool that no server lists.
  definition @5 :Text;  # As the server lists it now. If it is not the pinned one, a person is asked.
}

struct Ruling {
  verdict @0 :T.Verdict;
  explanation @1 :Text;  # The verdict in words, with the next step.
}

struct Progress {
  status @0 :T.ApprovalStatus;  # Spend it when it is `approved` or `granted`.
  deadline @1 :Int64 $V.as("Instant");  # Zero once it has ended.
}

struct Content {
  tag @0 :T.Tag;
  text @1 :Text;  # What the model is to read. External content is wrapped.
  scan @2 :T.Scan;  # When it blocks, `text` is just the notice.
  notice @3 :Text;  # The scan in one sentence, which `text` starts with. Empty when it passes.
}

struct Screened {
  text @0 :Text;  # What may be shown.
  leaked @1 :Bool;  # The reply held a canary, and none of it is in `text`.
  scan @2 :T.Scan;  # When it blocks, `text` is just the notice.
  notice @3 :Text;  # The scan in one sentence. Empty when it passes.
}

# What a chat front end holds. The model, and any tool that it can call, must not.

interface Channel {
  deliver @0 (session :Text, source :Text, trust :T.Trust, text :Text)
      -> (refusal :T.Refusal, content :Content);
  # A message for one of its agent's sessions, which gets a canary. With approvals off, a `user`
  # message that is just a floor's sentence passes that floor once. Each call counts anew.
}

# What a launcher holds.

struct Launch {
  command @0 :T.Command;
  timeout @1 :Int64 $V.as("Duration");  # Zero for none.
  unattended @2 :Bool;  # Its questions park at once.
  relaunch @3 :Relaunch $V.optional;

  shared @4 :Bool;
  # For a gateway. The command's session shares its legs and budget with the agent's other such
  # sessions, and `Launched.sessionToken` gives it.

  bare @5 :Bool;  # The launcher shares none of the user's files with it, so it starts clean.
}

struct Relaunch {
  # Has the daemon run an unattended command again, once, when a person approves what it parked.
  # The daemon then acts with its own user's rights, so an agent may ask for this only as that user
  # and over the Unix socket.

  always @0 :Bool;  # Otherwise only when the command itself was parked.
  folder @1 :Text;
  environment @2 :List(Variable);  # Kept beside the log, encrypted.
  offered @3 :List(Variable);  # Each is kept only if the policy passes it into the sandbox.
  publish @4 :List(UInt16);
}

struct Rerun {
  # What the daemon writes to the standard input of the launcher that it starts for a re-run.

  launch @0 :Launch;
  launched @1 :Launched;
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
  skills @9 :List(T.SkillSetup);  # The active ones that need anything.
  sessionToken @10 :Text;  # Of a shared launch.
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

  start @1 (writable :List(Text), readable :List(Text)) -> (refusal :T.Refusal);
  # The command may start only after this has succeeded. The lists are the host's folders that it is
  # given beside the workspace and the system's, for taint on first read.

  end @2 (exit :T.Exit) -> (refusal :T.Refusal);
  # The command has ended, or could not be started.

  clean @3 () -> (refusal :T.Refusal);
  # Nothing of the sandbox is left. It closes the session and revokes the exec's token.

  hear @4 () -> (refusal :T.Refusal, news :List(News));
  # Waits until there is news. A second call ends the first, with none. News is kept between calls,
  # up to a bound, but not across connections: the log has all of it.

  withdrawSkill @5 (folder :Text) -> (refusal :T.Refusal);
  # For one of `Launched.skills` whose files have changed, before `start`. It can be repeated.

  guardBrowser @6 (pipe :Listener, endpoint :Listener, key :Text) -> (refusal :T.Refusal);
  # The command is Chromium, and `pipe` is a socket on which it speaks the DevTools protocol. Until
  # `clean`, the daemon relays for whoever connects to `endpoint` with the path "/" and `key`. Once,
  # and only on the Unix socket.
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

  grants @7 () -> (refusal :T.Refusal, grants :List(HeldGrant));
  # Those in force, oldest first.

  revoke @8 (grant :Text) -> (refusal :T.Refusal, revoked :HeldGrant);
  # By its id, or the start of it. What is under way is judged again.

  sessions @9 () -> (refusal :T.Refusal, sessions :List(SessionState));
  # The open ones, oldest first. An agent's taint hold is among them.

  agents @10 () -> (refusal :T.Refusal, agents :List(AgentState));

  addAgent @11 (name :Text, policy :T.PolicySource) -> (refusal :T.Refusal, token :Text);
  # A taken name is refused. `policy`, unless null, becomes its default.

  removeAgent @12 (name :Text) -> (refusal :T.Refusal);
  # Revokes its tokens and grants, closes its sessions and withdraws its questions.

  issueToken @13 (role :Role, name :Text) -> (refusal :T.Refusal, token :Text);
  # For an agent, its channel or its taint, by the agent's name, or for an auditor, by any name. It
  # takes the place of the earlier one, and cannot be read again.

  revokeToken @14 (role :Role, name :Text) -> (refusal :T.Refusal);
  # When an agent's token is revoked or replaced, the sessions that the agent opened are closed.

  setPassphrase @15 (passphrase :Text) -> (refusal :T.Refusal);
  # From then on `Door.unlock` is the only way in for a person, and there is no Person key. An empty
  # one goes back to a key, a new one. Either disarms every Person capability, this one too.

  consoleLink @16 () -> (refusal :T.Refusal, link :ConsoleLink);
  # Each call gives another. It works even while the store is failing.

  setSecret @17 (setting :SecretSetting, value :Data) -> (refusal :T.Refusal);
  # Sets or replaces a secret, and lets go on whatever waited for it. No method gives a value back.

  supplySecret @18 (approval :Text, value :Data) -> (refusal :T.Refusal);
  # Answers the question about a missing secret: sets it, for that question's host and place.

  secrets @19 () -> (refusal :T.Refusal, secrets :List(SecretInfo));

  removeSecret @20 (name :Text) -> (refusal :T.Refusal);
  # Erases its earlier values too.

  syncSkills @21 (agent :Text, workspace :Text, skills :List(T.SkillSetup)) -> (refusal :T.Refusal);
  # All the skills that the workspace offers now. One that is left out or has changed is withdrawn,
  # and a new one becomes a question. Creates the agent if it is new. It can be repeated.

  skills @22 (agent :Text) -> (refusal :T.Refusal, skills :List(SkillState));

  conversation @23 (agent :Text, policy :T.PolicySource, name :Text)
      -> (refusal :T.Refusal, session :Session);
  # As `Agent.conversation`, with names of its own. Creates the agent if it is new. `policy` binds a
  # new session, as in `launch`.

  plugins @24 () -> (refusal :T.Refusal, shelf :Plugin.Shelf);

  privateFiles @25 () -> (refusal :T.Refusal, files :List(F.PrivateFile));
  # What counts as private because a tainted session wrote it.

  clearPrivateFiles @26 (path :Text) -> (refusal :T.Refusal, cleared :UInt64);
  # Those at an absolute path and below it, for every agent. It can be repeated.

  archive @27 (olderThan :Int64) -> (refusal :T.Refusal, archived :Archived);
  # Moves the records that are at least this many milliseconds old into the archive, and returns when
  # their room is free. It can be repeated, and goes on if the caller leaves.
}

struct Archived {
  records @0 :UInt64;  # How many this call moved.
  last @1 :UInt64;  # The log now begins after this record.
  folder @2 :Text;
}

struct SkillState {
  skill @0 :Gate.Skill;
  pending @1 :Bool;  # Its setup request is open.
}

struct LoginSetting {
  site @0 :Text;  # "DOMAIN[:PORT]"
  username @1 :Text;
  aliases @2 :List(Text);  # In a setting, none keeps those that it has.
}

struct SecretSetting {
  name @0 :Text;
  hosts @1 :List(Text);  # "HOST[:PORT]" or "*.DOMAIN". None keeps those that it has.

  places @2 :List(Text);
  # "header:NAME", "query:KEY" or "body", beside the usual headers. Without hosts, none keeps those
  # that it has.

  prefix @3 :Text $V.optional;  # Of its placeholder. Null keeps the one that it has.
  login @4 :LoginSetting $V.optional;  # The value is this login's password. The rest is not read.
}

struct SecretInfo {
  name @0 :Text $V.as("SecretName");
  hosts @1 :List(Text);
  places @2 :List(Text);
  placeholder @3 :Text;
  set @4 :Int64 $V.as("Instant");
  login @5 :LoginSetting $V.optional;  # Set for a site credential, which has no placeholder.
}

struct ConsoleLink {
  url @0 :Text;  # Logs a browser in, once.
  expires @1 :Int64 $V.as("Instant");
  passphrase @2 :Bool;  # The link does not log in: the page asks for the passphrase.
}

struct HeldGrant {
  agent @0 :Text $V.as("AgentName");
  grant @1 :T.Grant;
  summary @2 :Text;  # Safe to print.
}

struct AgentState {
  name @0 :Text $V.as("AgentName");
  created @1 :Int64 $V.as("Instant");
  policy @2 :Text;  # The path that its default was read from. Empty for the built-in one.
  taint @3 :T.Taint $V.optional;
  sessions @4 :UInt32;
  questions @5 :UInt32;
  grants @6 :UInt32;
}

struct Pending {
  agent @0 :Text $V.as("AgentName");
  question @1 :T.Question;
  summary @2 :Text;  # One line, safe to print.
  why @3 :Text;  # Safe to print.
  scopes @4 :List(T.Scope);  # Those that it can be approved with, in the order to offer them.
  reruns @5 :Bool;  # Approving it has the daemon run its command again.
}

struct Detail {
  pending @0 :Pending;

  content @1 :Data $V.optional;
  # The held body, or the tool's arguments. Untrusted. Null if there is none, or it is erased. For a
  # changed tool it is a JSON object of "arguments", "new definition" and "pinned definition".
}

struct Answer {
  approve @0 :Bool;
  scope @1 :T.Scope;
}

interface Auditor {
  status @0 () -> (refusal :T.Refusal, status :Status);
  # Answers even while the store is failing.

  read @1 (from :UInt64, wait :Bool) -> (refusal :T.Refusal, records :List(Log.Record));
  # Some records in order, starting with seq `from`. At the end of the log there are none, unless
  # `wait` is set: then the call returns when there is one. It can still return none, as when a
  # second call ends it.
  # A `from` that has been archived is refused as `unknown`: `status` says where the log begins.

  appliedPolicy @2 (agent :Text) -> (refusal :T.Refusal, policy :T.PolicySource);
  # The agent's default. It is empty for the built-in one, and for an unknown agent.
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
  passphrase @11 :Bool;  # A person logs in with one, rather than with the Person key.
  consolePort @12 :UInt16;
  httpPort @13 :UInt16;  # Of the JSON routes. Zero while they are off.
  archived @14 :UInt64;  # The records up to this one have left the log. `records` counts them too.
  archive @15 :Text;  # The folder that they went to.
  archiveTrouble @16 :Text $V.optional;  # Why archiving fails, while it does.
}
