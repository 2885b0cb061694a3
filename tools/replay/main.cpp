#include <sys/resource.h>

#include <CLI/CLI.hpp>

#include <cstdio>

#include "adapters/os/files.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/usage.hpp"
#include "tools/replay/commands.hpp"

namespace tipstaff::replay {
namespace {

/// Adds options to one subcommand.
struct Options {
  CLI::App& command;
  Invocation& given;

  Options& log() {
    command.add_option("--log", given.log, "A log's folder, or a copy. By default, this home's")
        ->type_name("DIR");
    command.add_flag("--progress", given.progress, "Report progress even without a terminal");
    return *this;
  }

  Options& json() {
    command.add_flag("--json", given.json, "Print JSON");
    return *this;
  }

  Options& range() {
    command
        .add_option("--since,--from", given.since, "A record's number, a UTC time, or how long ago")
        ->type_name("WHEN");
    command.add_option("--until,--to", given.until, "The same. Both ends are included")
        ->type_name("WHEN");
    return *this;
  }

  Options& agent() {
    command.add_option("--agent", given.agent, "Only this agent")->type_name("NAME");
    return *this;
  }

  Options& session() {
    command.add_option("--session", given.session, "Only this session")->type_name("ID");
    return *this;
  }

  Options& key() {
    command.add_option("--key", given.key, "The public key that the log must have")
        ->type_name("FILE");
    return *this;
  }

  Options& archive() {
    command
        .add_option("--archive", given.archive, "Where the log's bundles are, if they were moved")
        ->type_name("DIR")
        ->check(CLI::ExistingDirectory);
    return *this;
  }

  Options& output() {
    command.add_option("-o,--output", given.output, "Instead of standard output")
        ->type_name("FILE");
    return *this;
  }
};

Options add_command(CLI::App& app, Invocation& given, const char* name, const char* about,
                    Result<int> (*run)(const Invocation&)) {
  CLI::App& command = *app.add_subcommand(name, about);
  cli::on_run(command, [&given, run]() -> Result<int> {
    Result<int> status = run(given);
    if (std::fflush(stdout) != 0) return os::system_failure("cannot write the output");
    return status;
  });
  return {command, given};
}

void add_checks(CLI::App& app, Invocation& given) {
  CLI::App& verify =
      add_command(app, given, "verify",
                  "Check the hashes and signatures, and derive every result again", run_verify)
          .log()
          .json()
          .key()
          .archive()
          .command;
  verify.add_flag("--live", given.live, "Start at the newest full state, and read no bundle")
      ->excludes("--archive");
  verify.add_option("--checkpoint", given.checkpoint, "A checkpoint that the log must extend")
      ->type_name("FILE");
  verify.add_option("--bundle", given.bundle, "Check this bundle instead of a log")
      ->type_name("FILE")
      ->excludes("--log", "--checkpoint", "--archive", "--live");
  verify.footer("Exit status: 0 intact, 1 not checked, 2 tampered, 3 truncated, 4 diverged.");

  CLI::App& unbundle =
      add_command(app, given, "unbundle", "Verify a bundle, then print its records", run_unbundle)
          .json()
          .key()
          .command;
  unbundle.add_option("bundle", given.bundle, "From export --bundle, or from the archive")
      ->type_name("FILE")
      ->required();
}

void add_reviews(CLI::App& app, Invocation& given) {
  CLI::App& timeline = add_command(app, given, "timeline", "List what happened", run_timeline)
                           .log()
                           .json()
                           .range()
                           .agent()
                           .session()
                           .command;
  timeline.add_option("--host", given.host, "Only this host, or *.DOMAIN")->type_name("HOST");
  timeline.add_option("--tool", given.tool, "Only this tool, or PREFIX*. A command is exec")
      ->type_name("NAME");
  timeline.add_option("--verdict", given.verdict, "Only these verdicts")
      ->check(CLI::IsMember({"allow", "deny", "ask"}));

  CLI::App& why = add_command(app, given, "why", "Show the chain behind one verdict", run_why)
                      .log()
                      .json()
                      .command;
  why.add_option("id", given.ids, "Of an attempt, approval or grant; or a record's number")
      ->expected(1)
      ->required();

  CLI::App& state =
      add_command(app, given, "state",
                  "Show the questions, grants, leases, execs and sessions that were live",
                  run_state)
          .log()
          .json()
          .agent()
          .command;
  state
      .add_option("--at", given.at,
                  "A record's number, a UTC time, or how long ago. By default, now")
      ->type_name("WHEN");

  CLI::App& what_if =
      add_command(app, given, "what-if", "List the verdicts that another policy would have changed",
                  run_what_if)
          .log()
          .json()
          .range()
          .agent()
          .command;
  what_if.add_option("--policy", given.policy, "The other policy")->type_name("FILE")->required();
  what_if.add_flag("--fail-if-looser", given.fail_if_looser,
                   "Exit with 5 if any verdict became looser");

  add_command(app, given, "report", "Write one HTML page about an incident", run_report)
      .log()
      .range()
      .agent()
      .session()
      .output();
}

void add_copies(CLI::App& app, Invocation& given) {
  CLI::App& exporting =
      add_command(app, given, "export", "Write records as JSON Lines, or as a bundle with proofs",
                  run_export)
          .log()
          .json()
          .range()
          .output()
          .command;
  exporting
      .add_option("--bundle", given.bundle, "Write a bundle that verifies with only the public key")
      ->type_name("FILE")
      ->excludes("--output");

  CLI::App& backup = add_command(app, given, "backup",
                                 "Make a consistent copy of the log, and verify it", run_backup)
                         .log()
                         .json()
                         .command;
  backup.add_option("destination", given.output, "A new or empty folder")
      ->type_name("DIR")
      ->required();

  CLI::App& unarchive =
      add_command(app, given, "unarchive",
                  "Make a copy of the log that holds its archived records too, and verify it",
                  run_unarchive)
          .log()
          .json()
          .archive()
          .command;
  unarchive.add_option("--since,--from", given.since, "Leave out the bundles that end before this")
      ->type_name("WHEN");
  unarchive.add_option("destination", given.output, "A new or empty folder")
      ->type_name("DIR")
      ->required();

  CLI::App& erase = add_command(app, given, "erase",
                                "Erase held bodies and whole arguments. Records stay", run_erase)
                        .log()
                        .json()
                        .command;
  CLI::Option* ids = erase.add_option("id", given.ids, "Of an attempt, or the content's digest");
  erase.add_flag("--all", given.all, "All that no open question needs")->excludes(ids);
}

/// A reader holds every table of the database open.
void raise_file_limit() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace
}  // namespace tipstaff::replay

int main(int argc, char** argv) {
  namespace replay = tipstaff::replay;
  replay::raise_file_limit();

  CLI::App app{"Verifies Tipstaff's log and reviews what happened. It needs no daemon.",
               "tipstaff replay"};
  tipstaff::cli::explain_usage(app);
  app.require_subcommand(1);

  replay::Invocation given;
  replay::add_checks(app, given);
  replay::add_reviews(app, given);
  replay::add_copies(app, given);

  return tipstaff::cli::run_command_line(app, argc, argv);
}
