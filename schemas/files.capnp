@0xc7f1b2a49e53d8a6;
# The file tools, and a person's view of the files that count as private. What api.capnp says of
# every method holds here too.

using Cxx = import "/capnp/c++.capnp";
using V = import "values.capnp";
using T = import "terms.capnp";
$Cxx.namespace("tipstaff::wire::files");

interface Files {
  # One folder, for one session. A path is relative to the folder and has no "..". A symbolic link
  # is followed only if it is relative and stays inside.

  use @0 (request :Request) -> (refusal :T.Refusal, result :Outcome);
  # Each request is judged as a call of the tool named beside it, and is carried out only on
  # `allow`. On `ask`, `Session.wait` for the verdict's approval and send the same request again.
  # Reading a private file taints the session before the result is sent.
}

struct Request {
  union {
    read @0 :Read;  # read_file
    write @1 :Write;  # write_file
    edit @2 :Edit;  # edit_file
    list @3 :ListFolder;  # list_files
    grep @4 :Grep;  # grep_files
    pack @5 :Pack;  # pack_files
    unpack @6 :Unpack;  # unpack_files
  }
}

struct Read {
  path @0 :Text;
  offset @1 :UInt64;
  limit @2 :UInt64;  # In bytes. Zero for the most that is allowed.
}

struct Write {
  # Replaces the file in one step, and makes its folders.
  path @0 :Text;
  content @1 :Data;
}

struct Edit {
  path @0 :Text;
  oldText @1 :Data;  # It must occur exactly once, unless `all` is set.
  newText @2 :Data;
  all @3 :Bool;
}

struct ListFolder {
  path @0 :Text;
  recursive @1 :Bool;
}

struct Grep {
  # Searches line by line. It passes over binary files, links and .git folders.
  pattern @0 :Text;  # RE2's syntax.
  path @1 :Text;  # A file or a folder.
  include @2 :Text;  # A shell pattern for the file's name, or for its path if it has a slash.
  limit @3 :UInt32;  # Of matches. Zero for the most that is allowed.
  literal @4 :Bool;
  ignoreCase @5 :Bool;
}

struct Pack {
  # A tar archive of a file, or of what is in a folder.
  path @0 :Text;
}

struct Unpack {
  # The whole archive is checked first: one bad member, and nothing is written.
  path @0 :Text;  # A folder, which is made if it is missing.
  archive @1 :Data;  # Tar, plain or with gzip.
}

enum Kind {
  file @0;
  folder @1;
  link @2;
  other @3;
}

struct Entry {
  path @0 :Text;
  kind @1 :Kind;
  size @2 :UInt64;
  modified @3 :Int64 $V.as("Instant");
}

struct Match {
  path @0 :Text;
  line @1 :UInt64;  # From 1.
  text @2 :Text;
}

struct Outcome {
  verdict @0 :T.Verdict;  # Unless it allows, only `explanation` is set beside it.
  explanation @1 :Text;

  content @2 :Data;  # Of `read` and `pack`.
  entries @3 :List(Entry);
  matches @4 :List(Match);
  count @5 :UInt64;  # The file's size; for `edit` replacements; for an archive its files.
  truncated @6 :Bool;  # There is more than a limit let through.
}

struct PrivateFile {
  agent @0 :Text $V.as("AgentName");
  path @1 :Text;
  since @2 :Int64 $V.as("Instant");
  session @3 :Text $V.as("SessionId");  # The one that wrote it, if that is known.
  unswept @4 :Bool;  # A folder, in which whatever has changed since then counts.
}
