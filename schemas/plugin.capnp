@0xe4b1a7c2d95f3618;
# Plugins: what `Session.plugins` and `Person.plugins` give. The rules at the top of api.capnp hold.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::plugin");

interface Toolbox {
  # One session's use of the installed plugins.
  #
  # `call` and `install` are judged as `Session.ask` judges. On `ask`, `Session.wait` for the
  # verdict's approval and call again with it, which is judged as `Session.spend` judges.

  tools @0 () -> (refusal :T.Refusal, tools :List(Tool));

  call @1 (tool :Text, arguments :Text, approval :Text) -> (refusal :T.Refusal, called :Called);
  # Verifies the plugin, and runs the tool in a sandbox of its own. `arguments` is JSON. Each call
  # runs it again.

  install @2 (files :List(File), approval :Text) -> (refusal :T.Refusal, called :Called);
  # A floor: a person must approve these exact files. Together they are at most
  # `limits.tool_arguments`.
}

interface Shelf {
  # A person's hold on the installed plugins.

  list @0 (verify :Bool) -> (refusal :T.Refusal, plugins :List(Installed));
  # With `verify`, every file is read and compared with the lock.

  stage @1 (files :List(File)) -> (refusal :T.Refusal);
  # Gathers files for `add`, in as many calls as their size takes. A file with the path of the one
  # before it continues that one. They are dropped with the capability.

  add @2 (integrity :Text) -> (refusal :T.Refusal);
  # Installs what was staged, if it has this integrity, in the place of any plugin of its name.

  remove @3 (name :Text) -> (refusal :T.Refusal);
}

struct File {
  path @0 :Text;  # Relative to the plugin's folder.
  executable @1 :Bool;
  content @2 :Data;
}

struct Tool {
  name @0 :Text;  # "PLUGIN.TOOL", which is also its name to the policy.
  description @1 :Text;
  inputSchema @2 :Text;  # JSON Schema.
}

struct Called {
  verdict @0 :T.Verdict;
  explanation @1 :Text;  # The verdict in words, with the next step.

  exit @2 :T.Exit $V.optional;  # Set when a tool was started. It succeeded if the status is zero.

  text @3 :Text;
  # What the tool printed, with its errors if it failed. It has been through `Session.report`, and is
  # what the model is to read.

  scan @4 :T.Scan;
}

struct Installed {
  name @0 :Text;
  version @1 :Text;
  integrity @2 :Text;
  files @3 :UInt32;
  network @4 :List(Text);
  filesystem @5 :Text;
  credentials @6 :List(Text);
  tools @7 :List(Text);
  problem @8 :Text;  # Why it cannot start. Empty when nothing was found wrong.
}
