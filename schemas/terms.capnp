@0xa411814510fa87b4;
# The terms that the log and the API share: actions, verdicts, taint and refusals.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
$Cxx.namespace("tipstaff::wire");

struct Request {
  # An HTTP request, as the proxy will send it.

  method @0 :Text;
  secure @1 :Bool;  # https
  host @2 :Text $V.as("Host");
  port @3 :UInt16;
  path @4 :Text;  # As sent, still percent-encoded.
  query @5 :Text $V.optional;  # Without the "?".
  body @6 :Body $V.optional;  # Null when the request has no body.
  upgrade @7 :Bool;  # It asks to switch protocols, after which it can write whatever its method.
}

struct Body {
  # A body streams unread unless the gate has to ask a person, whose answer is bound to it.

  seen @0 :BodySeen;
  size @1 :UInt64;  # Of the part that was seen.
  digest @2 :Data $V.as("Digest");  # Of that part, which is kept beside the log under it.
}

enum BodySeen {
  unread @0;
  whole @1;
  start @2;  # Longer than the proxy holds. An approval does not bind the rest.
}

struct Connection {
  # A TCP connection whose content is not inspected.

  host @0 :Text $V.as("Host");
  port @1 :UInt16;
}

struct Command {
  # A program to run in a sandbox.

  arguments @0 :List(Text);
  workspace @1 :Text;
  sandbox @2 :Text;  # The provider. Empty for Docker if there is an image, and else for bubblewrap.
  image @3 :Text;
  placement @4 :Placement $V.optional;  # Set when the daemon itself runs it.
}

enum SandboxPhase {
  run @0;
  provision @1;  # Before it. No private mount and no secret.
  cleanup @2;  # After it.
}

struct Placement {
  phase @0 :SandboxPhase;
  mounts @1 :List(Text);  # The names that were asked for.
  folder @2 :Text;
  environment @3 :List(Text);  # Each NAME=VALUE.
}

struct Traits {
  # What a harness knows about a tool. They add to what the policy says, and never take from it.

  highRisk @0 :Bool;
  readsPrivate @1 :Bool;
  readsUntrusted @2 :Bool;
  sink @3 :Bool;
  floor @4 :Bool;
  foreign @5 :Bool;  # Somebody else's code serves it: high risk, unless a rule names the tool.
}

struct ToolCall {
  # The arguments are not here but beside the log, where they can be erased.

  name @0 :Text;
  digest @1 :Data $V.as("Digest");  # Of the whole action.
  arguments @2 :Data $V.as("Digest");  # Of their canonical JSON, which is kept under it.
  size @3 :UInt64;
  target @4 :Text;  # What the arguments name, for a user's message to repeat.
  traits @5 :Traits;
  note @6 :Text;  # The agent's own account of the call. Untrusted, and not part of the digest.
  canary @7 :Data $V.as("Digest") $V.optional;  # Of one that was found in the arguments.
  server @8 :Text;  # The one that serves the tool. Empty for a harness's own.
  definition @9 :Data $V.as("Digest") $V.optional;  # As the server lists it. Kept under it.
}

struct Malformed {
  # Something that was attempted and could not be understood, or was over a limit. Always denied.

  attempt @0 :Text;  # The start of what was sent. Untrusted.
  problem @1 :Text;
}

struct BoundHost {
  host @0 :Text $V.as("Host");
  below @1 :Bool;  # Every name below it, and not itself.
  port @2 :UInt16;  # Zero for any.
}

enum RequestPart {
  header @0;
  query @1;
  body @2;
}

struct SecretPlace {
  part @0 :RequestPart;
  key @1 :Text;  # A header's name in lower case, or a query's key, decoded.
}

struct SiteLogin {
  # Whose password a secret is. Each host covers the names below it, but not across a public suffix.

  site @0 :BoundHost;
  username @1 :Text;
  aliases @2 :List(BoundHost);
}

struct LoginUse {
  fill @0 :Text $V.as("AttemptId");  # The fill-login whose placeholder is spent.
  domain @1 :Text $V.as("Host");  # The host's registrable domain. Empty when it has none.
}

struct SecretBinding {
  # Where a secret may go. Its value is in the vault, and never in a record.

  hosts @0 :List(BoundHost);
  places @1 :List(SecretPlace);  # Beside the usual headers.
  prefix @2 :Text;  # What its placeholder starts with.
  login @3 :SiteLogin $V.optional;  # Set for a site credential, which only a login can send.
}

struct SecretUse {
  # Putting a secret's value in the place of its placeholder, in a request that is allowed.

  name @0 :Text $V.as("SecretName");
  host @1 :Text $V.as("Host");
  port @2 :UInt16;
  secure @3 :Bool;  # The origin's certificate is verified before anything is sent.
  place @4 :SecretPlace;
  binding @5 :SecretBinding $V.optional $V.boxed;  # As the registry had it. Null until it is set.
  request @6 :Text $V.as("AttemptId");
  login @8 :LoginUse $V.optional;  # Set for a password in a login request.
  wanted @7 :List(BoundHost);  # When a skill asks for a missing secret: the hosts to bind it to.
}

struct SkillServer {
  # An MCP server. Its host is among the skill's domains.

  name @0 :Text;
  url @1 :Text;
  transport @2 :Text;  # "http" or "sse".
  credential @3 :Text $V.as("SecretName") $V.optional;  # Among the skill's credentials.
}

struct SkillCredential {
  name @0 :Text $V.as("SecretName");
  hosts @1 :List(BoundHost);  # What it is bound to if it has yet to be set.
}

struct InstallStep {
  command @0 :Text;  # For sh.
  binaries @1 :List(Text);  # It is skipped when there are some, and the sandbox has them all.
}

struct SkillNeeds {
  domains @0 :List(BoundHost);
  servers @1 :List(SkillServer);
  credentials @2 :List(SkillCredential);
  install @3 :List(InstallStep);
}

struct SkillFinding {
  rule @0 :Text;
  file @1 :Text;  # Within the skill's folder.
  line @2 :UInt32;
  reason @3 :Text;
  accepted @4 :Bool;  # By a person, for this content.
}

struct SkillSetup {
  # Putting a skill's needs in force. Always a floor.

  name @0 :Text;
  description @1 :Text;
  workspace @2 :Text;
  folder @3 :Text;  # Absolute.
  content @4 :Data $V.as("Digest");  # Of every file in the folder, with its path.
  needs @5 :SkillNeeds;
  findings @6 :List(SkillFinding);  # The first of each rule.
  review @7 :Bool;  # Screening wants a person to look, even if it needs nothing.
}

struct Action {
  union {
    malformed @0 :Malformed;
    request @1 :Request;
    connection @2 :Connection;
    command @3 :Command;
    tool @4 :ToolCall;
    secret @5 :SecretUse;
    skill @6 :SkillSetup;
  }
}

struct Authority {
  path @0 :Text;
  pem @1 :Text;
}

struct PolicySource {
  # A policy with the files that it names, as read when a person supplied it.

  path @0 :Text;  # Absolute. Empty for the built-in policy, which asks about everything.
  text @1 :Text;
  authorities @2 :List(Authority);  # The files of `network.upstream_ca`.
}

struct RuleRef {
  file @0 :Text;
  line @1 :UInt32;
}

struct Taint {
  # Why a session may hold private data, or has seen untrusted content.

  cause @0 :Text;  # Completes "the session ...". Untrusted when the agent raised it.
  since @1 :Int64 $V.as("Instant");
  session @2 :Text $V.as("SessionId");  # Where it was first raised.
}

enum Outcome {
  deny @0;
  allow @1;
  ask @2;  # Not final. It waits for a person or, with the reason `approved`, for the spend.
  needsBody @3;  # Not final: read the request's body, then ask the gate again.
}

enum Reason {
  unavailable @0;  # Tipstaff could not decide or record.

  # Refusals that no answer overrides.
  malformed @1;
  overLimit @2;
  unknownSession @3;
  nonPublicAddress @4;
  ownListener @5;
  denyRule @6;
  defaultDeny @7;
  canary @19;
  notOffered @34;  # A provider or an image that the policy does not name.
  secretWithheld @28;  # Not for this session, host or place. The placeholder stays as it is.

  # Reasons to ask a person.
  cleanOnly @8;
  askRule @9;
  defaultAsk @10;
  highRisk @18;
  floor @20;
  trifecta @21;
  taintBudget @22;  # Under the paranoid profile, a refusal.
  secretMissing @29;  # Answered by setting the secret, never by an approval.

  # How a question ended without consent.
  personDenied @11;
  unanswered @12;
  withdrawn @13;
  abandoned @14;  # The client stopped waiting. The question stays open.
  parked @23;  # Not now: the question stays open, and its task is resumed if a person approves.
  approvalsOff @24;  # For a floor, the detail is the message that would pass it.
  notApproved @25;  # A spend of an approval that is not there to be spent on this action.

  # Why an action was allowed.
  allowRule @15;
  defaultAllow @16;
  approved @17;
  stillApproved @32;  # Work under way, judged again. Nothing is spent or begun.
  granted @26;
  userSaid @27;  # The user's own message named the action and its target.
  secretBound @30;
  secretSupplied @31;  # It has been set meanwhile. Its use is yet to be judged.

  changedTool @33;  # A reason to ask: its definition is not the pinned one.
}

struct Verdict {
  # It holds facts and no prose, so that wording can improve without changing what replay derives.

  attempt @0 :Text $V.as("AttemptId");
  outcome @1 :Outcome;
  reason @2 :Reason;
  asked @3 :List(Reason);  # All the reasons to ask, whatever became of the question.
  rule @4 :RuleRef $V.optional;
  taint @5 :Taint $V.optional;  # Set when taint was among the reasons.
  approval @6 :Text $V.as("ApprovalId") $V.optional;
  deadline @7 :Int64 $V.as("Instant");  # Of the question, if there is one.
  detail @8 :Text;  # What was malformed, which limit, or which address.
  grant @9 :Text $V.as("ApprovalId") $V.optional;
  untrusted @10 :Taint $V.optional;  # Set when the trifecta was among the reasons.
}

struct Question {
  # What a person is asked. An approval belongs to the agent and the digest.

  id @0 :Text $V.as("ApprovalId");
  session @1 :Text $V.as("SessionId");  # The one that asked first.
  action @2 :Action;
  digest @3 :Data $V.as("Digest");
  reasons @4 :List(Reason);  # An answer covers these and no others.
  rule @5 :RuleRef $V.optional;
  taint @6 :Taint $V.optional;  # An answer given while clean covers no tainted attempt.
  asked @7 :Int64 $V.as("Instant");
  deadline @8 :Int64 $V.as("Instant");
  parked @9 :Bool;  # Nothing waits on it.
  task @10 :Text $V.as("TaskId");
  untrusted @11 :Taint $V.optional;
  detail @12 :Text;  # As in the verdict that asked.
}

enum Scope {
  # How far an approval reaches. None lasts longer than a day.

  once @0;
  task @1;
  session @2;  # With its delegates and sandboxes.
  hour @3;
  day @4;
}

struct ToolAccess {
  name @0 :Text;
  server @1 :Text;
}

struct HostAccess {
  host @0 :Text $V.as("Host");
  port @1 :UInt16;
  writing @2 :Bool;  # Otherwise only GET, HEAD and OPTIONS without a body or an upgrade.
}

struct Access {
  union {
    tool @0 :ToolAccess;
    host @1 :HostAccess;
  }
}

struct Grant {
  # An approval that reaches beyond one action. It never covers a floor.

  id @0 :Text $V.as("ApprovalId");  # Of the question whose answer gave it.
  access @1 :Access;
  scope @2 :Scope;
  session @3 :Text $V.as("SessionId");  # For the scope `session`.
  task @4 :Text $V.as("TaskId");  # For the scope `task`.
  reasons @5 :List(Reason);  # It covers these and no others.
  tainted @6 :Bool;  # Otherwise it covers no tainted attempt.
  given @7 :Int64 $V.as("Instant");
  expires @8 :Int64 $V.as("Instant");
  uses @9 :UInt64;
}

enum Trust {
  external @0;
  user @1;
  system @2;
}

struct Tag {
  # Where a piece of content came from.

  source @0 :Text;  # Untrusted.
  trust @1 :Trust;
  time @2 :Int64 $V.as("Instant");
}

enum Concern {
  injection @0;
  secret @1;
  personal @2;
  classifier @3;  # The outside classifier took the text for an injection.
  unscreened @4;  # It gave no opinion.
}

struct ScanHit {
  # Something that a scanner found. It holds none of the text.

  concern @0 :Concern;
  rule @1 :Text;
  line @2 :UInt32;  # Of its first match. Zero for the whole text.
}

enum ScanResult {
  pass @0;
  flag @1;  # The text goes on, and the hits are recorded.
  block @2;  # The text is withheld.
}

struct Scan {
  result @0 :ScanResult;
  hits @1 :List(ScanHit);  # Those that counted.
}

enum ApprovalStatus {
  pending @0;
  approved @1;
  spent @2;
  denied @3;
  expired @4;
  withdrawn @5;
  granted @6;  # A grant covers the action.
}

enum Principal {
  # Set by the daemon from the capability that was used, never by a caller.

  agent @0;
  person @1;
  channel @2;
  plugin @3;  # The daemon, starting the worker for a plugin's tool call that was allowed.
}

enum RefusalCode {
  unavailable @0;  # The store, or the daemon, cannot do it now.
  unknown @1;  # No such thing, or not the caller's.
  invalid @2;
  conflict @3;  # Not possible in the present state.
  forbidden @4;
  overLimit @5;
}

struct Refusal {
  # Why a call did nothing.

  code @0 :RefusalCode;
  message @1 :Text;
}

struct Exit {
  # How a sandboxed command ended.

  ending @0 :Ending;
  status @1 :Int32;  # As a shell reports it: 128+n for a signal.
  detail @2 :Text;
}

enum Ending {
  interrupted @0;  # It may have run. Nobody knows how it ended, and it is never repeated.
  exited @1;
  signalled @2;
  timedOut @3;
  refused @4;  # It never started.
  outOfMemory @5;
  tooManyProcesses @6;
}
