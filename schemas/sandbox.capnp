@0xe7c2a95b13d6f480;
# Commands that the daemon runs for a session. What api.capnp says of every method holds here.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using F = import "files.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::api");

struct SandboxOptions {
  name @0 :Text;
  # A named sandbox lasts until it or its session is closed, and opening it again gives the same
  # one. One without a name also ends when its last capability, and that of its last command, is
  # dropped. None outlives the daemon.

  provider @1 :Text;  # Empty for Docker when there is an image, and otherwise for bubblewrap.
  image @2 :Text;  # One that the policy names.

  mounts @3 :List(Text);
  # Names from the policy's [[mount]]. "workspace", "agent" and "user" need not be asked for.
}

interface Sandbox {
  # A place for a series of commands. Files in /workspace, /workspace/scratch and the home folder
  # last as long as it does. No process outlives its command.

  exec @0 (request :ExecRequest) -> (refusal :T.Refusal, process :Process, begun :Begun);
  # The command is judged as a call of the tool "exec", and gets a session of its own with this
  # session's policy, task and taint. One that needs a person's answer starts when it has that.
  # Each call is another command.

  close @1 () -> (refusal :T.Refusal);
  # Kills its commands and deletes its own files. It can be repeated.

  files @2 (place :Text) -> (refusal :T.Refusal, files :F.Files);
  # The file tools in the folder that its commands see at `place`. Empty for /workspace.
}

struct ExecRequest {
  arguments @0 :List(Text);
  folder @1 :Text;  # Absolute, or from /workspace.
  environment @2 :List(Text);  # Each NAME=VALUE. They are recorded, so they are no place for secrets.
  # In all three, the host's path of a mount is replaced by its path inside.

  timeout @3 :Int64 $V.as("Duration");  # Zero for the policy's `exec.max_timeout`.

  phase @4 :T.SandboxPhase;
  # A sandbox goes from provision to run to cleanup. It may skip a phase, never goes back, and goes
  # on only when its commands have ended.

  identity @5 :Introduction $V.optional;
  # Has the daemon begin the command's input with one line of JSON that says who it is.
}

struct Introduction {
  documents @0 :List(IdentityDocument);
}

struct IdentityDocument {
  name @0 :Text;
  text @1 :Text;
}

struct Begun {
  exec @0 :Text $V.as("AttemptId");
  verdict @1 :T.Verdict;  # When it denies, there is no process.
  explanation @2 :Text;
}

interface Process {
  # One command. Dropping it cancels the command.

  write @0 (data :Data) -> (refusal :T.Refusal);
  # Returns when the command's input has taken all of it. One call at a time, of 8 MiB at most. It
  # is refused as a `conflict` once the input is closed, from either side.

  closeInput @1 () -> (refusal :T.Refusal);

  read @2 () -> (refusal :T.Refusal, output :Output);
  # Waits until there is something. One call at a time. While output goes unread the command
  # blocks on writing more, and its deadline runs on.

  signal @3 (number :UInt8) -> (refusal :T.Refusal);
  # For the command's process group.

  cancel @4 () -> (refusal :T.Refusal);
  # Kills every process of the command. `read` gives the exit. It can be repeated.
}

struct Output {
  out @0 :Data;
  err @1 :Data;
  notices @2 :List(Text);  # Tipstaff's own words about questions and denials. Safe to print.

  exit @3 :T.Exit $V.optional;
  # Comes with the last of the output, once no process is left and the ending is in the log.
}

interface Permit {
  # An allowed call that the harness carries out itself.

  report @0 (exit :T.Exit, outputSize :UInt64) -> (refusal :T.Refusal);
  # Records how it ended, once. A permit that is dropped unreported is recorded as such.
}
