@0xb5b515bae6c93bb4;
# The registry: which agents exist, which tokens are good and where secrets may go. One per daemon.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::registry");

enum Role {
  agent @0;
  auditor @1;
  exec @2;  # Lets a launcher re-attach to the one exec in `subject`.
  session @3;  # The one session in `subject`.
  channel @4;  # Delivers users' messages to the agent's sessions.
  taint @5;  # Raises the agent's taint, and does nothing else.
}

struct Credential {
  hash @0 :Data $V.as("Digest");  # SHA-256 of the token, which is never recorded.
  role @1 :Role;
  agent @2 :Text $V.as("AgentName");  # Empty for an auditor.
  subject @3 :Text;  # An exec, a session, or the name that a person gave an auditor.
}

struct Agent {
  name @0 :Text $V.as("AgentName");
  created @1 :Int64 $V.as("Instant");
}

struct SecretVersion {
  id @0 :Text;  # Random. The vault keeps the value under it.
  binding @1 :T.SecretBinding;
  set @2 :Int64 $V.as("Instant");
}

struct Secret {
  name @0 :Text $V.as("SecretName");

  versions @1 :List(SecretVersion);
  # The newest first. Only that one is sent; the others are still scrubbed from responses.
}

struct LockedFile {
  path @0 :Text;
  executable @1 :Bool;
  size @2 :UInt64;
  sha512 @3 :Text;  # In base64.
}

struct PluginLock {
  name @0 :Text;
  integrity @1 :Text;  # "sha512-" and the base64 of a hash over `files`.
  manifest @2 :Text;
  files @3 :List(LockedFile);  # All of them, in the order of their paths.
}

struct State {
  agents @0 :List(Agent) $V.keyedBy("name");
  credentials @1 :List(Credential) $V.keyedBy("hash");
  secrets @2 :List(Secret) $V.keyedBy("name");
  plugins @3 :List(PluginLock) $V.keyedBy("name");
}

struct AddAgent {
  name @0 :Text $V.as("AgentName");
  mayExist @1 :Bool;  # Otherwise a taken name is refused.
}

struct RemoveAgent {
  # Revokes its tokens and retires its gate.
  name @0 :Text $V.as("AgentName");
}

struct Issue {
  credential @0 :Credential;
}

struct Revoke {
  # Every credential of this agent for this subject.
  agent @0 :Text $V.as("AgentName");
  subject @1 :Text;
}

struct SetSecret {
  # From a Person only, once the value is safely in the vault.
  name @0 :Text $V.as("SecretName");
  version @1 :Text;
  binding @2 :T.SecretBinding;
}

struct RemoveSecret {
  # From a Person only.
  name @0 :Text $V.as("SecretName");
}

struct LockPlugin {
  # From a Person, or once a person's approval of these exact files has been spent.
  lock @0 :PluginLock;
}

struct RemovePlugin {
  # From a Person only.
  name @0 :Text;
}

struct Cut {
  # A stretch of the log that may leave it as one bundle, and the state in which it ends.

  first @0 :UInt64;
  last @1 :UInt64;
  state @2 :Data $V.as("Digest");  # SHA-256 of the packed snapshot after record `last`.
}

struct Attest {
  # The full-state record, from the store only. The log can begin after `cut` once it is sealed.

  cut @0 :Cut;
  signature @1 :Data;  # By the log's key, so that nobody else can append one.
}

struct Discard {
  # From the store only. Once it is sealed, this bundle and all before it may be deleted.

  cut @0 :Cut;
  signature @1 :Data;
}

struct Input {
  union {
    addAgent @0 :AddAgent;
    removeAgent @1 :RemoveAgent;
    issue @2 :Issue;
    revoke @3 :Revoke;
    setSecret @4 :SetSecret;
    removeSecret @5 :RemoveSecret;
    lockPlugin @6 :LockPlugin;
    removePlugin @7 :RemovePlugin;
    attest @8 :Attest;
    discard @9 :Discard;
  }
}

struct AgentAdded {
  name @0 :Text $V.as("AgentName");
}

struct AgentRemoved {
  name @0 :Text $V.as("AgentName");
}

struct Issued {
  credential @0 :Credential;
}

struct Revoked {
  hash @0 :Data $V.as("Digest");
}

struct SecretSet {
  secret @0 :Secret;
}

struct SecretRemoved {
  name @0 :Text $V.as("SecretName");
}

struct PluginLocked {
  lock @0 :PluginLock;
}

struct PluginRemoved {
  name @0 :Text;
}

struct Attested {
  last @0 :UInt64;
}

struct Discarded {
  last @0 :UInt64;
}

struct Event {
  union {
    agentAdded @0 :AgentAdded;
    agentRemoved @1 :AgentRemoved;
    issued @2 :Issued;
    revoked @3 :Revoked;
    secretSet @4 :SecretSet;
    secretRemoved @5 :SecretRemoved;
    pluginLocked @6 :PluginLocked;
    pluginRemoved @7 :PluginRemoved;
    attested @8 :Attested;
    discarded @9 :Discarded;
  }
}
