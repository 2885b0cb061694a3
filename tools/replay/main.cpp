#include <sys/resource.h>

#include <CLI/CLI.hpp>

#include "tools/cli/command.hpp"
#include "tools/replay/commands.hpp"

namespace tipstaff::replay {
namespace {

struct Arguments {
  Invocation invocation;
  TrustFiles trust;
};

CLI::App& add_command(CLI::App& app, Invocation& invocation, const char* name, const char* about) {
  CLI::App& command = *app.add_subcommand(name, about);
  command.add_option("--log", invocation.log, "A log's folder, or a copy. By default, this home's")
      ->type_name("DIR");
  command.add_flag("--json", invocation.json, "Print JSON");
  command.add_flag("--progress", invocation.progress, "Report progress even without a terminal");
  return command;
}

void add_verify(CLI::App& app, Arguments& given) {
  CLI::App& command = add_command(app, given.invocation, "verify",
                                  "Check the hashes and signatures, and derive every result again");
  command.add_option("--key", given.trust.key, "The public key that the log must have")
      ->type_name("FILE");
  command
      .add_option("--checkpoint", given.trust.checkpoint, "A checkpoint that the log must extend")
      ->type_name("FILE");
  command.footer("Exit status: 0 intact, 1 not checked, 2 tampered, 3 truncated, 4 diverged.");
  cli::on_run(command, [&] { return run_verify(given.invocation, given.trust); });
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
  app.set_version_flag("--version", TIPSTAFF_VERSION);
  app.require_subcommand(1);

  replay::Arguments given;
  replay::add_verify(app, given);

  CLI11_PARSE(app, argc, argv);
  return 0;
}
